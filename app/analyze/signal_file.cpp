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
double quadrature_factor(const Reader& file) {
  using importing::Dimension;
  const std::string of_i = importing::stored_unit(file, "/signal/I");
  const std::string of_q = importing::stored_unit(file, "/signal/Q");
  if (of_i.empty() || of_q.empty() || of_i == of_q) return 1;
  const auto factor_of_i = importing::unit_factor(Dimension::signal, of_i);
  const auto factor_of_q = importing::unit_factor(Dimension::signal, of_q);
  if (factor_of_i && factor_of_q) return *factor_of_q / *factor_of_i;
  throw InputError(file.name(),
                   fmt::format("/signal/I is in {} and /signal/Q in {}; give both in one unit",
                               in_quotes(of_i), in_quotes(of_q)));
}

/// I has one row a chirp, or is one chirp. All chirps may share one row of frequencies.
SignalFile read_arrays(const Reader& file) {
  for (const std::string path : {"/signal/frequency", "/signal/I"}) {
    if (!file.has(path))
      throw InputError(file.name(),
                       fmt::format("is {}, and has no {}; give a result, or store the chirps as "
                                   "/signal/frequency, /signal/I and /signal/Q",
                                   file_kind(file.name()).value_or("HDF5"), path));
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
  const auto read = [&](const std::string& path) {
    const bool is_frequency = path == "/signal/frequency";
    const Shape own = importing::stored_shape(file, path);
    const bool is_one_row = element_count(own) == samples && std::ranges::count(own, samples) > 0;
    if (own != shape && !(is_one_row && (is_frequency || count == samples))) {
      throw InputError(file.name(),
                       fmt::format("{} has the shape ({}), and /signal/I has ({}); make them alike",
                                   path, fmt::join(own, ", "), fmt::join(shape, ", ")));
    }
    Numbers values = is_frequency
                         ? importing::stored_positions(file, path, importing::Dimension::frequency)
                         : importing::stored_numbers(file, path);
    for (std::size_t k = 0; k < values.size(); ++k) {
      if (std::isfinite(values[k])) continue;
      throw InputError(
          file.name(),
          fmt::format("{} is missing or not finite at index {} of row {}; remove that chirp", path,
                      k % samples, k / samples));
    }
    return values;
  };
  const bool has_q = file.has("/signal/Q");
  const Numbers frequency = read("/signal/frequency");
  const Numbers in_phase = read("/signal/I");
  const Numbers quadrature = has_q ? read("/signal/Q") : Numbers(count);
  const double factor = has_q ? quadrature_factor(file) : 1;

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
