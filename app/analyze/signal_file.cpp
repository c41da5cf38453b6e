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
  return {recording_of(*reception, name), true, cases.background(0)};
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
  if (shape.empty() || shape.size() > 2 || count == 0 || count > limits::signal_samples) {
    throw InputError(
        file.name(),
        fmt::format("{} has the shape ({}); give (chirps, samples), with 1 to {} values in all",
                    path, fmt::join(shape, ", "), limits::signal_samples));
  }
  return std::ranges::max(shape) == count ? Shape{1, count} : shape;
}

/// HDF5 may have no record of what was never written, but that reads as 0, as no real chirp does.
Numbers whole_chirps(const Reader& file, const std::string& path, Numbers values,
                     std::size_t samples) {
  const auto is_zero = [](double value) { return value == 0; };
  const bool is_unused = std::ranges::all_of(values, is_zero);  // As Q of a single detector.
  for (std::size_t row = 0; row * samples < values.size(); ++row) {
    const auto chirp = std::span(values).subspan(row * samples, samples);
    if (const auto hole =
            std::ranges::find_if(chirp, [](double value) { return !std::isfinite(value); });
        hole != chirp.end())
      throw InputError(
          file.name(),
          fmt::format("{} is missing or not finite at index {} of row {}; remove that chirp", path,
                      hole - chirp.begin(), row));
    if (!is_unused && std::ranges::all_of(chirp, is_zero))
      throw InputError(
          file.name(),
          fmt::format("row {} of {} is all 0, as if it was never written; remove that chirp", row,
                      path));
  }
  return values;
}

/// All chirps may share one row of frequencies.
SignalFile read_arrays(const Reader& file) {
  const std::string f_path = required_path(file, "frequency");
  const std::string i_path = required_path(file, "I");
  const std::optional<std::string> q_path = path_of(file, "Q");
  const Shape shape = shape_of_chirps(file, i_path);
  const std::size_t count = element_count(shape);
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
  const auto read = [&](const std::string& path) {
    return whole_chirps(file, path, importing::stored_numbers(file, path), samples);
  };
  const Numbers frequency = whole_chirps(
      file, f_path, importing::stored_positions(file, f_path, importing::Dimension::frequency),
      samples);
  const Numbers in_phase = read(i_path);
  const Numbers quadrature = q_path ? read(*q_path) : Numbers(count);
  const double factor = q_path ? quadrature_factor(file, i_path, *q_path) : 1;

  SignalFile signal{{file.name(), std::vector<RecordedChirp>(count / samples)},
                    file.text_attribute("/signal", "q_sign") != "unknown"};
  for (std::size_t k = 0; k < count; ++k) {
    RecordedChirp& chirp = signal.recording.chirps[k / samples];
    chirp.frequency.push_back(frequency[k % frequency.size()]);
    chirp.iq.emplace_back(in_phase[k], factor * quadrature[k]);
  }
  return signal;
}

}  // namespace

bool is_own_file(const std::filesystem::path& path) {
  return is_hdf5(path) && Reader(path).text_attribute("/", "yeecho_version");
}

SignalFile read_signal_file(const std::filesystem::path& path) {
  if (is_own_file(path)) return read_simulated(path);
  if (is_hdf5(path)) return read_arrays(Reader(path));
  importing::SignalTable table = importing::parse_signal_table(importing::read_text_file(
      path, "a signal is a table in plain text, such as CSV, or HDF5 or netCDF-4 with /signal"));
  return {.recording = std::move(table.recording), .warnings = std::move(table.warnings)};
}

}  // namespace yeecho
