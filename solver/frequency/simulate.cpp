#include "solver/frequency/simulate.hpp"

#include "solver/core/stopwatch.hpp"
#include "solver/signal/frozen/record.hpp"

namespace yeecho::frequency {
namespace {

/// Tracing a field and its adjoint over one node costs about as much as this many intervals.
constexpr double node_cost = 4;

/// The fraction of the work that is not /wave.
double signal_fraction(const Plan& plan) {
  if (!plan.experiment.output.wave) return 1;
  const double signal = plan.solutions * first_intervals(plan.experiment);
  return signal / (signal + node_cost * static_cast<double>(
                                            wave_frequencies(plan.experiment).size() * plan.nodes));
}

}  // namespace

Result simulate(const Plan& plan, const Backend& backend, const Progress& progress,
                const std::function<void(const WaveField&)>& wave) {
  const Stopwatch stopwatch;

  const double fraction = wave ? signal_fraction(plan) : 1;
  Result result;
  try {
    const SlabSolver solver(plan.experiment, plan.preview, backend, {plan.error_allowed()});
    frozen::record_signals(solver,
                           {.tolerance = plan.numerics.tolerance,
                            .sample_rate = plan.sample_rate,
                            .samples = plan.samples,
                            .shift = plan.shift},
                           progress.part(0, fraction), result);
    if (wave && plan.experiment.output.wave)
      result.warnings =
          result.warnings + solve_wave_fields(solver, wave_frequencies(plan.experiment), plan.nodes,
                                              wave, progress.part(fraction, 1));
  } catch (const Stopped&) {
    result.status = Status::interrupted;
  } catch (const Error& error) {
    result.fail(error);
  }
  if (result.status != Status::complete) result.verified_error.reset();
  result.solver_seconds = stopwatch.seconds();
  return result;
}

}  // namespace yeecho::frequency
