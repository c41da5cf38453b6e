#include "solver/signal/frozen/record.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "solver/signal/frozen/spectrum.hpp"
#include "solver/signal/frozen/tones.hpp"
#include "solver/signal/sampling.hpp"

namespace yeecho::frozen {
namespace {

void state_errors(const FrozenSolver& solver, double tolerance, const Errors& errors,
                  Result& result) {
  const bool moves = changes(solver.experiment().plasma);
  result.verified_on = VerifiedOn::own_estimate;
  result.verified_error = result.reflection ? std::ranges::max(result.reflection->error) : 0;
  for (std::size_t k = 0; result.reception && k < result.reception->channels.size(); ++k)
    result.verified_error =
        std::max(*result.verified_error, std::ranges::max(result.reception->channels[k].error));
  result.budget.filtered_out = errors.filtered_out;
  // Where freezing the plasma is the larger error, finer steps would not help.
  if (errors.solution.error > errors.freezing.error) result.budget.miss = errors.solution;
  result.budget.advice =
      moves ? R"(smooth any sudden change of the plasma, or use "solver": "fdtd")"
            : "loosen grid.phase_tolerance_rad, or add a little plasma.collision_rate_per_s";
  if (errors.freezing.error <= tolerance) return;
  result.warnings.push_back(
      {"frozen_plasma", "solver",
       fmt::format(
           "the plasma changes too much during one echo to be taken as frozen, which may "
           "put the result off by {:.2g} at {:.4g} GHz and t = {:.4g} s; use \"solver\": \"fdtd\"",
           errors.freezing.error, errors.freezing.frequency / 1e9, errors.freezing.time)});
}

void record_tones(const FrozenSolver& solver, const Request& request, const Progress& progress,
                  Result& result) {
  const ToneRecorder recorder(solver, request.sample_rate, request.shift, solver.most_moments());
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
}

}  // namespace

void record_signals(const FrozenSolver& solver, const Request& request, const Progress& progress,
                    Result& result) {
  if (solver.experiment().waveform().pulse() == nullptr)
    return record_tones(solver, request, progress, result);
  Spectrum spectrum = solve_spectrum(solver, progress);
  result.reflection = std::move(spectrum.reflection);
  if (spectrum.transmission) result.transmission = std::move(*spectrum.transmission);
  state_errors(solver, request.tolerance, spectrum.errors, result);
}

}  // namespace yeecho::frozen
