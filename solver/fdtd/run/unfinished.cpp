#include "solver/fdtd/run/unfinished.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "solver/core/errors.hpp"
#include "solver/fdtd/plan/exact_pulse.hpp"
#include "solver/fdtd/plan/grid_judge.hpp"

namespace yeecho::fdtd {
namespace {

/// A value is good enough within this share of the tolerance. "auto" leaves the grid less.
constexpr double good_share = 0.8;
/// The grid's own error is found at this many of the worst frequencies. Each costs some 300 steps.
constexpr std::size_t most_suspects = 8;
/// With the upper-hybrid filter, the grid's error is only known to about this factor.
constexpr double doubt_with_filter = 2;

std::vector<double> judge(const Plan& plan, const Reflection& reflection) {
  const auto exact = exact_reflection(plan);
  if (!exact) return {};
  const double tolerance = plan.options.phase_tolerance;
  std::vector<frequency::Worst> suspects;
  for (std::size_t k = 0; k < exact->values.size(); ++k) {
    const double error = distance({reflection.co[k], reflection.cross[k]}, exact->values[k].echo);
    if (error > good_share * tolerance) suspects.push_back({error, reflection.frequency[k]});
  }
  if (suspects.empty()) return {};
  std::ranges::sort(suspects, std::greater(), &frequency::Worst::error);
  suspects.resize(std::min(suspects.size(), most_suspects));

  const auto backend = frequency::make_cpu_backend();
  const frequency::Solver solver(plan.experiment, plan.preview, *backend, exact->demands,
                                 exact->mesh);
  std::vector<frequency::Question> targets;
  targets.reserve(suspects.size());
  for (const frequency::Worst& suspect : suspects) targets.push_back({suspect.frequency});
  const std::vector<frequency::Worst> grid_errors =
      GridJudge(plan, solver, std::move(targets)).errors_with(plan.cells());

  std::vector<double> unfinished;
  for (std::size_t k = 0; k < suspects.size(); ++k) {
    const frequency::Worst& suspect = suspects[k];
    const double of_grid = grid_errors[k].error;
    if (plan.problem.filter_interval != 0
            ? suspect.error > doubt_with_filter * of_grid
            : std::abs(suspect.error - of_grid) > (1 - good_share) * tolerance)
      unfinished.push_back(suspect.frequency);
  }
  std::ranges::sort(unfinished);
  return unfinished;
}

}  // namespace

std::vector<double> unfinished_frequencies(const Plan& plan, const Reflection& reflection) {
  try {
    return judge(plan, reflection);
  } catch (const Error&) {
    return {};  // The plasma is not valid between the nodes, which the self-check reports.
  }
}

}  // namespace yeecho::fdtd
