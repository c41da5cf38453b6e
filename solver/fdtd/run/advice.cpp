#include "solver/fdtd/run/advice.hpp"

#include <fmt/format.h>

#include "solver/fdtd/plan/auto_cells.hpp"

namespace yeecho::fdtd {

std::string advice_for(const Plan& plan, const Result& result) {
  const ErrorBudget& budget = result.budget;
  const bool is_pulse = plan.experiment.waveform().pulse() != nullptr;
  if (plan.asked_precision == Precision::single_precision && budget.grid < budget.miss.error / 2 &&
      !plan.experiment.duration)
    return "leave out --precision single";
  const char* other_solver =
      changes(plan.experiment.plasma) ? "" : R"(, or use "solver": "frequency")";
  if (is_pulse && plan.experiment.duration &&
      (!plan.numerics.cells || budget.grid < budget.miss.error / 2))
    return fmt::format("set a longer duration_s or leave it out{}", other_solver);
  if (plan.numerics.cells && budget.grid > plan.numerics.tolerance / 2)
    return fmt::format("the grid is too coarse, so raise grid.cells to {} or leave it out{}",
                       budget.cells, other_solver);
  // Electrons that collide this often while the run waits damp a wave that lingers among them.
  constexpr double collisions = 100;
  const double wait = is_pulse ? plan.schedule.time(result.steps) : -plan.timeline.start;
  const std::string damping = fmt::format(
      "{}damp a wave that lingers with a plasma.collision_rate_per_s such as {:.1g}{}",
      has_jumps(plan) ? "smooth the jump of the plasma, or " : "", collisions / wait, other_solver);
  if (plan.numerics.cells) return "raise grid.cells, or " + damping;
  return fmt::format("{}; with {}, the run ends with a warning", damping,
                     is_pulse ? fmt::format("duration_s set to {:.2g}", wait)
                              : fmt::format("grid.cells set to {}", plan.cells()));
}

}  // namespace yeecho::fdtd
