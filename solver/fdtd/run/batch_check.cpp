#include "solver/fdtd/run/batch_check.hpp"

#include "solver/fdtd/plan/exact_pulse.hpp"
#include "solver/fdtd/run/self_check.hpp"
#include "solver/frequency/verify.hpp"

namespace yeecho::fdtd {
namespace {

/// The error of a pulse in a static plasma, if it is within the tolerance and so needs no cause.
std::optional<double> passing_error(const Plan& plan, const Reflection& reflection, int threads,
                                    const Progress& progress) {
  const auto exact = exact_reflection(plan, threads, progress);
  if (!exact) return std::nullopt;
  double worst = 0;
  for (std::size_t k = 0; k < exact->values.size(); ++k) {
    const auto& [echo, error] = exact->values[k];
    worst = std::max(worst, distance({reflection.co[k], reflection.cross[k]}, echo) + error);
  }
  const double tolerance = std::max(frequency::default_tolerance, plan.options.phase_tolerance);
  return worst <= tolerance ? std::optional(worst) : std::nullopt;
}

}  // namespace

void check_results(std::span<const Plan> plans, std::span<Result> results, const Backend& backend,
                   int threads, const Progress& progress) {
  const auto solving = frequency::make_cpu_backend(threads);
  for (std::size_t index = 0; index < plans.size(); ++index) {
    Result& result = results[index];
    try {
      if (result.status == Status::complete && result.reflection)
        result.verified_error = passing_error(plans[index], *result.reflection, threads, progress);
    } catch (const Stopped&) {
      result.status = Status::interrupted;
    }
    if (!result.verified_error) check_result(plans[index], result, {backend, *solving}, progress);
  }
}

}  // namespace yeecho::fdtd
