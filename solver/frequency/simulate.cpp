#include "solver/frequency/simulate.hpp"

#include <fmt/format.h>

#include "solver/core/stopwatch.hpp"
#include "solver/frequency/spectrum.hpp"
#include "solver/frequency/tones.hpp"
#include "solver/signal/burst.hpp"

namespace yeecho::frequency {
namespace {

/// Tracing a field and its adjoint over one node costs about as much as this many intervals.
constexpr double node_cost = 4;

void judge(const Plan& plan, const Errors& errors, Result& result) {
  result.verified_error = errors.total();
  const auto where = [&](const Worst& worst) {
    return fmt::format("{:.4g} GHz", worst.frequency / 1e9) +
           (changes(plan.experiment.plasma) ? fmt::format(" and t = {:.4g} s", worst.time) : "");
  };
  if (errors.freezing.error > plan.options.phase_tolerance) {
    result.warnings.push_back(
        {"frozen_plasma", "solver",
         fmt::format("the plasma changes too much during one echo to be taken as frozen, which may "
                     "put the result off by {:.2g} at {}; use \"solver\": \"fdtd\"",
                     errors.freezing.error, where(errors.freezing))});
  }
  if (errors.solution.error > std::max(plan.options.error_allowed(), errors.freezing.error)) {
    result.warnings.push_back(
        {"verified_error", "verified_error",
         fmt::format("the result may be off by {:.2g} at {}, above a tenth of "
                     "grid.phase_tolerance_rad, even with the finest steps; {}",
                     errors.solution.error, where(errors.solution),
                     changes(plan.experiment.plasma)
                         ? "smooth any sudden change of the plasma, or use \"solver\": \"fdtd\""
                         : "loosen that, or add a little plasma.collision_rate_per_s")});
  }
}

void run_pulse(const Plan& plan, const Solver& solver, const Progress& progress, Result& result) {
  Spectrum spectrum = solve_spectrum(solver, progress);
  result.reflection = std::move(spectrum.reflection);
  if (spectrum.transmission) result.transmission = std::move(*spectrum.transmission);
  judge(plan, spectrum.errors, result);
}

void run_tones(const Plan& plan, const Solver& solver, const Progress& progress, Result& result) {
  const ToneRecorder recorder(solver, plan.sample_rate, plan.shift);
  const std::vector<double> starts = plan.experiment.distinct_starts();
  ToneRecord record;
  ToneRecord chirp;
  const auto keep = [&] {
    // A partial burst holds its whole chirps, or else the beginning of the first.
    if (record.reception.channels.empty()) record = std::move(chirp);
    label_burst(record.reception, plan.experiment, plan.samples);
    result.reception = std::move(record.reception);
    if (!record.transmission) return;
    label_burst(*record.transmission, plan.experiment, plan.samples);
    result.transmission = std::move(*record.transmission);
  };
  try {
    const std::size_t longest = recorder.longest_stretch();
    for (std::size_t index = 0; index < starts.size(); ++index) {
      const auto fraction = [&](std::size_t done) {
        return static_cast<double>(index * plan.samples + done) /
               static_cast<double>(starts.size() * plan.samples);
      };
      for (std::size_t first = 0; first < plan.samples; first += longest) {
        const std::size_t count = std::min(longest, plan.samples - first);
        chirp.append(recorder.record({first, count, starts[index]},
                                     progress.part(fraction(first), fraction(first + count))),
                     plan.samples);
      }
      record.add_chirp(std::exchange(chirp, {}));
    }
  } catch (...) {
    keep();
    throw;
  }
  keep();
  judge(plan, record.errors, result);
  *result.verified_error += record.filtered_out.error;
  result.warnings = result.warnings + band_warnings(record.filtered_out, plan.sample_rate);
}

/// The share of the work that is not /wave.
double signal_share(const Plan& plan) {
  if (!plan.experiment.output.wave) return 1;
  const double signal = plan.solutions * first_intervals(plan.experiment);
  return signal / (signal + node_cost * static_cast<double>(
                                            wave_frequencies(plan.experiment).size() * plan.nodes));
}

}  // namespace

Result simulate(const Plan& plan, const Backend& backend, const Observer& observer) {
  const Stopwatch stopwatch;
  const Progress progress(observer.progress);
  const double share = observer.wave ? signal_share(plan) : 1;
  Result result;
  try {
    const Solver solver(plan.experiment, plan.preview, backend, {plan.options.error_allowed()});
    (plan.experiment.waveform().pulse() != nullptr ? run_pulse : run_tones)(
        plan, solver, progress.part(0, share), result);
    if (observer.wave && plan.experiment.output.wave)
      result.warnings =
          result.warnings + solve_wave_fields(solver, wave_frequencies(plan.experiment), plan.nodes,
                                              observer.wave, progress.part(share, 1));
  } catch (const Stopped&) {
    result.status = Status::interrupted;
  } catch (const Error& error) {
    result.fail(error);
  }
  if (result.status != Status::complete) result.verified_error.reset();
  result.solver_seconds = stopwatch.seconds();
  return result;
}

double predict_seconds(const Plan& plan, const Backend& backend) {
  constexpr double timing_seconds = 0.2;
  constexpr double longest_timing = 2;
  const Stopwatch stopwatch;
  double done = 0;
  const Result result =
      simulate(plan, backend,
               {[](const WaveField&) {},
                [&](double fraction) {
                  done = fraction;
                  return stopwatch.seconds() < (done > 0 ? timing_seconds : longest_timing);
                }});
  if (result.status == Status::complete) return result.solver_seconds;
  return done > 0 ? result.solver_seconds / done : plan.core_seconds / backend.threads();
}

}  // namespace yeecho::frequency
