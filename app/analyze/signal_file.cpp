#include "app/analyze/signal_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "app/analyze/case_analysis.hpp"
#include "app/analyze/stored_cases.hpp"
#include "io/import/signal_table.hpp"
#include "io/import/units.hpp"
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

/// I has one row a chirp, or is one chirp. All chirps may share one row of frequencies.
SignalFile read_arrays(const Reader& file) {
  for (const std::string path : {"/signal/frequency", "/signal/I"}) {
    if (!file.has(path))
      throw InputError(
          file.name(),
          "is HDF5 but has no " + path +
              "; give a result, or store the chirps as /signal/frequency, /signal/I and /signal/Q");
  }
  const Shape shape = file.shape("/signal/I");
  const std::size_t count = element_count(shape);
  if (shape.empty() || shape.size() > 2 || count == 0 ||
      std::ranges::max(shape) > limits::signal_samples || count > limits::signal_samples) {
    throw InputError(
        file.name(),
        fmt::format(
            "/signal/I has the shape ({}); give (chirps, samples), with 1 to {} values in all",
            fmt::join(shape, ", "), limits::signal_samples));
  }
  const std::size_t samples = shape.back();
  const auto like_in_phase = [&](const std::string& path, bool may_be_shared) {
    const Shape own = file.shape(path);
    if (own == shape || (may_be_shared && own == Shape{samples})) return file.numbers(path);
    throw InputError(file.name(),
                     fmt::format("{} has the shape ({}), and /signal/I has ({}); make them alike",
                                 path, fmt::join(own, ", "), fmt::join(shape, ", ")));
  };
  const Numbers frequency = like_in_phase("/signal/frequency", true);
  const Numbers in_phase = file.numbers("/signal/I");
  const Numbers quadrature =
      file.has("/signal/Q") ? like_in_phase("/signal/Q", false) : Numbers(count);
  const double factor = importing::required_unit_factor(
      importing::Dimension::frequency,
      file.text_attribute("/signal/frequency", "units").value_or("Hz"), file.name(),
      "/signal/frequency");

  SignalFile signal{{file.name(), std::vector<RecordedChirp>(count / samples)},
                    file.text_attribute("/signal", "q_sign") != "unknown"};
  for (std::size_t k = 0; k < count; ++k) {
    RecordedChirp& chirp = signal.recording.chirps[k / samples];
    chirp.frequency.push_back(factor * frequency[k % frequency.size()]);
    chirp.iq.emplace_back(in_phase[k], quadrature[k]);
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
  importing::SignalTable table = importing::parse_signal_table(importing::read_text_file(path));
  return {.recording = std::move(table.recording), .warnings = std::move(table.warnings)};
}

}  // namespace yeecho
