#include "solver/signal/frozen/record.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "solver/signal/burst.hpp"
#include "solver/signal/frozen/spectrum.hpp"
#include "solver/signal/frozen/tones.hpp"

namespace yeecho::frozen {
namespace {

void state_errors(const FrozenSolver& solver, double tolerance, const Errors& errors,
                  Result& result) {
  result.verified_error = errors.total();
  result.verified_on = VerifiedOn::own_estimate;
  const auto where = [&](const LargestError& largest) {
    return fmt::format("{:.4g} GHz", largest.frequency / 1e9) +
           (changes(solver.experiment().plasma) ? fmt::format(" and t = {:.4g} s", largest.time)
                                                : "");
  };
  if (errors.freezing.error > tolerance) {
    result.warnings.push_back(
        {"frozen_plasma", "solver",
         fmt::format("the plasma changes too much during one echo to be taken as frozen, which may "
                     "put the result off by {:.2g} at {}; use \"solver\": \"fdtd\"",
                     errors.freezing.error, where(errors.freezing))});
  }
  if (errors.solution.error > std::max(solver.error_allowed(), errors.freezing.error)) {
    result.warnings.push_back(
        {"verified_error", "verified_error",
         fmt::format("the result may be off by {:.2g} at {}, above a tenth of "
                     "grid.phase_tolerance_rad, even with the finest steps; {}",
                     errors.solution.error, where(errors.solution),
                     changes(solver.experiment().plasma)
                         ? "smooth any sudden change of the plasma, or use \"solver\": \"fdtd\""
                         : "loosen that, or add a little plasma.collision_rate_per_s")});
  }
}

void record_pulse(const FrozenSolver& solver, const Request& request, const Progress& progress,
                  Result& result) {
  Spectrum spectrum = solve_spectrum(solver, progress);
  result.reflection = std::move(spectrum.reflection);
  if (spectrum.transmission) result.transmission = std::move(*spectrum.transmission);
  state_errors(solver, request.tolerance, spectrum.errors, result);
}

void record_tones(const FrozenSolver& solver, const Request& request, const Progress& progress,
                  Result& result) {
  const ToneRecorder recorder(solver, request.sample_rate, request.shift);
  const std::vector<double> starts = solver.experiment().distinct_starts();
  ToneRecord record;
  ToneRecord chirp;
  const auto keep = [&] {
    // A partial burst holds its whole chirps, or else the beginning of the first.
    if (record.reception.channels.empty()) record = std::move(chirp);
    label_burst(record.reception, solver.experiment(), request.samples);
    result.reception = std::move(record.reception);
    if (!record.transmission) return;
    label_burst(*record.transmission, solver.experiment(), request.samples);
    result.transmission = std::move(*record.transmission);
  };
  try {
    const std::size_t longest = recorder.longest_stretch();
    for (std::size_t index = 0; index < starts.size(); ++index) {
      const auto fraction = [&](std::size_t done) {
        return static_cast<double>(index * request.samples + done) /
               static_cast<double>(starts.size() * request.samples);
      };
      for (std::size_t first = 0; first < request.samples; first += longest) {
        const std::size_t count = std::min(longest, request.samples - first);
        chirp.append(recorder.record({first, count, starts[index]},
                                     progress.part(fraction(first), fraction(first + count))),
                     request.samples);
      }
      record.add_chirp(std::exchange(chirp, {}));
    }
  } catch (...) {
    keep();
    throw;
  }
  keep();
  state_errors(solver, request.tolerance, record.errors, result);
  *result.verified_error += record.filtered_out.error;
  result.warnings = result.warnings + band_warnings(record.filtered_out, request.sample_rate);
}

}  // namespace

void record_signals(const FrozenSolver& solver, const Request& request, const Progress& progress,
                    Result& result) {
  const bool is_pulse = solver.experiment().waveform().pulse() != nullptr;
  (is_pulse ? record_pulse : record_tones)(solver, request, progress, result);
}

}  // namespace yeecho::frozen
