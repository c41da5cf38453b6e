#include "solver/fdtd/run/unfinished.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "solver/core/errors.hpp"
#include "solver/fdtd/plan/exact_pulse.hpp"
#include "solver/fdtd/plan/grid_error.hpp"

namespace yeecho::fdtd {
namespace {

/// A value is good enough within this fraction of the tolerance. "auto" leaves the grid less.
constexpr double good_fraction = 0.8;
/// The grid's own error is found at this many of the frequencies with the largest errors. Each
/// costs some 300 steps.
constexpr std::size_t most_suspects = 8;
/// With the upper-hybrid filter, the grid's error is only known to about this factor.
constexpr double factor_with_filter = 2;

std::vector<double> find_unfinished(const Plan& plan, const Reflection& reflection) {
  const auto exact = exact_reflection(plan);
  if (!exact) return {};
  const double tolerance = plan.numerics.tolerance;
  std::vector<LargestError> suspects;
  for (std::size_t k = 0; k < exact->values.size(); ++k) {
    const double error = distance({reflection.co[k], reflection.cross[k]}, exact->values[k].echo);
    if (error > good_fraction * tolerance) suspects.push_back({error, reflection.frequency[k]});
  }
  if (suspects.empty()) return {};
  std::ranges::sort(suspects, std::greater(), &LargestError::error);
  suspects.resize(std::min(suspects.size(), most_suspects));

  const auto backend = frequency::make_cpu_backend();
  const frequency::SlabSolver solver(plan.experiment, plan.preview, *backend, exact->tolerances,
                                     exact->mesh);
  std::vector<FrozenCase> targets;
  targets.reserve(suspects.size());
  for (const LargestError& suspect : suspects) targets.push_back({suspect.frequency});
  const std::vector<LargestError> grid_errors =
      GridError(plan, solver, std::move(targets)).errors_with(plan.cells());

  std::vector<double> unfinished;
  for (std::size_t k = 0; k < suspects.size(); ++k) {
    const LargestError& suspect = suspects[k];
    const double of_grid = grid_errors[k].error;
    if (plan.problem.filter_interval != 0
            ? suspect.error > factor_with_filter * of_grid
            : std::abs(suspect.error - of_grid) > (1 - good_fraction) * tolerance)
      unfinished.push_back(suspect.frequency);
  }
  std::ranges::sort(unfinished);
  return unfinished;
}

}  // namespace

std::vector<double> unfinished_frequencies(const Plan& plan, const Reflection& reflection) {
  try {
    return find_unfinished(plan, reflection);
  } catch (const Error&) {
    return {};  // The plasma is not valid between the nodes, which the self-check reports.
  }
}

}  // namespace yeecho::fdtd
