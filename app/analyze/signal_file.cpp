#include "app/analyze/signal_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "app/analyze/case_analysis.hpp"
#include "app/analyze/stored_cases.hpp"
#include "io/config/file_kind.hpp"
#include "io/import/signal_table.hpp"
#include "io/import/stored_numbers.hpp"
#include "io/limits.hpp"

namespace yeecho {
namespace {

using Numbers = std::vector<double>;

/// The frequencies of up to this many samples are read at once, and checked for their rounding.
constexpr std::size_t most_held_frequencies = 4'000'000;

SignalFile in_memory(Recording recording, Numbers times) {
  const auto chirps =
      std::make_shared<const std::vector<RecordedChirp>>(std::move(recording.chirps));
  return {recording.name,
          chirps->size(),
          chirps->front().iq.size(),
          [chirps](std::size_t index) { return (*chirps)[index]; },
          std::move(times),
          recording.rate};
}

SignalFile read_simulated(const std::filesystem::path& path) {
  StoredCases cases(path);
  const std::string& name = cases.file().name();
  if (cases.config().is_sweep())
    throw InputError(name,
                     "is a sweep, which brings its own config and calibration; give it alone, "
                     "without --config, --reference or --q-sign");
  std::optional<Reception> reception = cases.reception(0);
  if (!reception || !is_chirp(*reception))
    throw InputError(name,
                     "has no chirp, which --config, --reference, --q-sign and several files are "
                     "for; give it alone, or run an \"fmcw\" source");
  cases.take_signal(0, *reception);
  Experiment experiment = cases.background(0);
  Numbers times = experiment.waveform().start_times();
  times.resize(reception->channels.size());
  SignalFile signal = in_memory(recording_of(*reception, name), std::move(times));
  signal.simulated = std::move(experiment);
  return signal;
}

/// What takes Q to the unit of I. The unit of the two together does not matter.
double quadrature_factor(const Reader& file, const std::string& i_path, const std::string& q_path) {
  using importing::Dimension;
  const std::string of_i = importing::stored_unit(file, i_path);
  const std::string of_q = importing::stored_unit(file, q_path);
  if (of_i.empty() || of_q.empty() || of_i == of_q) return 1;
  const auto factor_of_i = importing::unit_factor(Dimension::signal, of_i);
  const auto factor_of_q = importing::unit_factor(Dimension::signal, of_q);
  if (factor_of_i && factor_of_q) return *factor_of_q / *factor_of_i;
  throw InputError(file.name(),
                   fmt::format("/signal/I is in {} and /signal/Q in {}; give both in one unit",
                               in_quotes(of_i), in_quotes(of_q)));
}

/// The member of /signal that has this name in any letter case. It may be a link that leads
/// nowhere.
std::optional<std::string> path_of(const Reader& file, const std::string& name) {
  if (!file.has("/signal")) return std::nullopt;
  if (file.has("/signal/" + name)) return "/signal/" + name;
  for (const std::string& member : file.members("/signal")) {
    if (same_name(member, name)) return "/signal/" + member;
  }
  return std::nullopt;
}

std::string required_path(const Reader& file, const std::string& name) {
  if (const auto path = path_of(file, name)) return *path;
  throw InputError(file.name(),
                   fmt::format("is {}, and has no /signal/{}; give a result, or store the chirps "
                               "as /signal/frequency, /signal/I and /signal/Q",
                               file_kind(file.name()).value_or("HDF5"), name));
}

/// As (chirps, samples). A list, a row or a column is one chirp.
Shape shape_of_chirps(const Reader& file, const std::string& path) {
  const Shape shape = importing::stored_shape(file, path);
  const std::size_t count = element_count(shape);
  if (shape.empty() || shape.size() > 2 || count == 0 || (shape.back() > limits::signal_samples)) {
    throw InputError(
        file.name(),
        fmt::format(
            "{} has the shape ({}); give (chirps, samples), with 1 to {} samples in a chirp", path,
            fmt::join(shape, ", "), limits::signal_samples));
  }
  return std::ranges::max(shape) == count ? Shape{1, count} : shape;
}

/// One dataset with a row for each chirp, or with one row for all.
class ChirpRows {
 public:
  ChirpRows(const Reader& file, const std::string& path, double factor = 1)
      : file_(file),
        path_(path),
        numbers_(file, path),
        factor_(factor),
        stored_(file.shape(path)),
        shape_(shape_of_chirps(file, path)) {}

  /// Reads all of it now, as positions whose rounding is checked.
  void hold_frequencies() {
    if (element_count(shape_) <= most_held_frequencies)
      held_ = importing::stored_positions(file_, path_, importing::Dimension::frequency);
  }

  /// Throws InputError if a value is missing.
  [[nodiscard]] Numbers row(std::size_t index) const {
    const std::size_t samples = shape_.back();
    if (shape_.front() == 1) index = 0;
    Numbers values;
    if (held_.empty()) {
      values = numbers_.read(shape_.front() == 1 ? Slab{Shape(stored_.size(), 0), stored_}
                                                 : Slab{{index, 0}, {1, samples}});
      for (double& value : values) value *= factor_;
    } else {
      values.assign(&held_[index * samples], &held_[index * samples] + samples);
    }
    const auto hole =
        std::ranges::find_if(values, [](double value) { return !std::isfinite(value); });
    if (hole == values.end()) return values;
    throw InputError(
        file_.name(),
        fmt::format("{} is missing or not finite at index {} of row {}; remove that chirp", path_,
                    hole - values.begin(), index));
  }

  [[nodiscard]] bool is_blank(std::size_t index) const { return all_zero(row(index)); }

  /// HDF5 may have no record of what was never written, but that reads as 0, as no real chirp does.
  [[nodiscard]] Numbers written_row(std::size_t index) const {
    Numbers values = row(index);
    if (!all_zero(values)) return values;
    throw InputError(
        file_.name(),
        fmt::format("row {} of {} is all 0, as if it was never written; remove that chirp", index,
                    path_));
  }

 private:
  static bool all_zero(const Numbers& values) {
    return std::ranges::count(values, 0.0) == std::ssize(values);
  }

  const Reader& file_;
  std::string path_;
  importing::StoredNumbers numbers_;
  double factor_;
  Shape stored_;
  Shape shape_;
  Numbers held_;
};

/// /signal/start_time, or else the first time of each row of /signal/time.
Numbers times_of(const Reader& file, std::size_t chirps) {
  using importing::Dimension;
  if (const auto path = path_of(file, "start_time")) {
    Numbers times = importing::stored_positions(file, *path, Dimension::time);
    if (times.size() == chirps) return times;
    throw InputError(
        file.name(),
        fmt::format("{} has {} values, and there are {} chirps; give one time for each", *path,
                    times.size(), chirps));
  }
  const auto path = path_of(file, "time");
  if (!path || file.shape(*path).size() != 2 || file.shape(*path).front() != chirps) return {};
  Numbers times = importing::StoredNumbers(file, *path).read({{0, 0}, {chirps, 1}});
  const double factor = importing::factor_to_si(file, *path, Dimension::time);
  for (double& time : times) time *= factor;
  return times;
}

/// All chirps may share one row of frequencies.
SignalFile read_arrays(const std::filesystem::path& name, importing::WithTimes with_times) {
  const auto open = std::make_shared<const Reader>(name);
  const Reader& file = *open;
  const std::string f_path = required_path(file, "frequency");
  const std::string i_path = required_path(file, "I");
  const std::optional<std::string> q_path = path_of(file, "Q");
  const Shape shape = shape_of_chirps(file, i_path);
  const std::size_t samples = shape.back();
  const auto require_alike = [&](const std::string& path, bool may_be_shared) {
    const Shape own = shape_of_chirps(file, path);
    if (own == shape || (may_be_shared && own == Shape{1, samples})) return;
    throw InputError(
        file.name(),
        fmt::format("{} has the shape ({}), and {} has ({}); {}", path,
                    fmt::join(file.shape(path), ", "), i_path, fmt::join(file.shape(i_path), ", "),
                    own.back() == shape.front() ? "transpose to one row for each chirp"
                                                : "make them alike"));
  };
  require_alike(f_path, true);
  if (q_path) require_alike(*q_path, false);
  ChirpRows frequency(file, f_path,
                      importing::factor_to_si(file, f_path, importing::Dimension::frequency));
  frequency.hold_frequencies();
  const ChirpRows in_phase(file, i_path);
  std::optional<ChirpRows> quadrature;
  if (q_path) quadrature.emplace(file, *q_path, quadrature_factor(file, i_path, *q_path));
  // A single detector may leave all of Q at 0.
  if (quadrature && quadrature->is_blank(0) && quadrature->is_blank(shape.front() / 2) &&
      quadrature->is_blank(shape.front() - 1))
    quadrature.reset();

  return {file.name(), shape.front(), samples,
          [open, frequency, in_phase, quadrature](std::size_t index) {
            RecordedChirp chirp{frequency.written_row(index), {}, index};
            const Numbers real = in_phase.written_row(index);
            const Numbers imaginary =
                quadrature ? quadrature->written_row(index) : Numbers(real.size());
            chirp.iq.resize(real.size());
            for (std::size_t k = 0; k < real.size(); ++k) chirp.iq[k] = {real[k], imaginary[k]};
            return chirp;
          },
          with_times == importing::WithTimes::yes ? times_of(file, shape.front()) : Numbers()};
}

}  // namespace

bool is_own_file(const std::filesystem::path& path) {
  return is_hdf5(path) && Reader(path).text_attribute("/", "yeecho_version");
}

SignalFile read_signal_file(const std::filesystem::path& path, importing::WithTimes with_times) {
  if (is_own_file(path)) return read_simulated(path);
  if (is_hdf5(path)) return read_arrays(path, with_times);
  importing::SignalTable table = importing::parse_signal_table(
      importing::read_text_file(
          path, "a signal is a table in plain text, such as CSV, or HDF5 or netCDF-4 with /signal"),
      with_times);
  SignalFile signal = in_memory(std::move(table.recording), std::move(table.times));
  signal.warnings = std::move(table.warnings);
  return signal;
}

}  // namespace yeecho
