#include "solver/fdtd/solver/fdtd_plan.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "solver/fdtd/plan/auto_absorber.hpp"
#include "solver/fdtd/plan/auto_cells.hpp"
#include "solver/fdtd/plan/resolution.hpp"
#include "solver/fdtd/run/finer_run.hpp"

namespace yeecho::fdtd {
namespace {

/// Of a node with the O-mode equations.
constexpr double updates_per_core_second = 2e9;
/// For a plan and its run.
constexpr double bytes_per_node = 140;

}  // namespace

Cost FdtdPlan::cost() const {
  const Segments* segments = task.segments.get();
  const std::size_t count = segments != nullptr ? segments->count() : 1;
  const std::size_t at_once = segments != nullptr ? std::min(count, segments->filling) : 1;
  const auto steps = static_cast<double>(plan.schedule.expected_steps);
  const auto nodes = static_cast<double>(plan.problem.nodes());
  const double updates =
      count > 1 ? segments->expected_updates() : steps * static_cast<double>(plan.cells());
  return {.work = updates,
          .work_unit = "cell updates",
          .core_seconds = step_cost(plan) * updates / static_cast<double>(plan.cells()) /
                          updates_per_core_second,
          .memory_bytes = bytes_per_node * nodes * static_cast<double>(at_once),
          .segments = count,
          .nodes = plan.cells(),
          .samples = plan.timeline.samples,
          .sample_rate = plan.timeline.sample_rate,
          .snapshots = plan.schedule.snapshot_steps.size()};
}

std::string FdtdPlan::segments_in_words() const {
  const std::size_t chirps = plan.experiment.waveform().start_times().size();
  const std::size_t each = task.segments->per_start;
  return fmt::format("{}{} time segment{}", chirps > 1 ? fmt::format("{} chirps of ", chirps) : "",
                     each, each == 1 ? "" : "s");
}

Summary FdtdPlan::describe() const {
  const Schedule& schedule = plan.schedule;
  const auto up_to = [&](std::int64_t steps) {
    return fmt::format("{} steps, to t = {}", steps, format_si(schedule.time(steps), "s"));
  };
  const std::string equations =
      std::array{"O-mode", "X-mode", "full"}.at(static_cast<std::size_t>(plan.problem.equations));
  Summary lines{{"grid",
                 fmt::format("{} cells of {} over {:g} m, order {}, {} equations", plan.cells(),
                             format_si(plan.dx(), "m"), plan.experiment.length, plan.numerics.order,
                             equations),
                 {{"cells", plan.cells()},
                  {"dx_m", plan.dx()},
                  {"length_m", plan.experiment.length},
                  {"order", plan.numerics.order},
                  {"equations", equations}}},
                {"time step",
                 format_si(schedule.dt, "s") + "; about " + up_to(schedule.expected_steps),
                 {{"dt_s", schedule.dt},
                  {"expected_steps", schedule.expected_steps},
                  {"most_steps", schedule.most_steps}}}};
  if (schedule.most_steps > schedule.expected_steps)
    lines.push_back({"", "if the plasma rings, at most " + up_to(schedule.most_steps)});
  if (task.segments)
    lines.push_back(
        {"segments", segments_in_words(), {{"time_segments", task.segments->per_start}}});
  if (plan.experiment.waveform().is_burst() && !changes(plan.experiment.plasma))
    lines.push_back({"", "the plasma is static, so one chirp is stepped for all"});
  return lines;
}

Summary FdtdPlan::describe(const Result& result) const {
  const double rate = static_cast<double>(result.stepped_updates) / result.solver_seconds;
  Summary lines{{"stepping", fmt::format("{} steps of {} in {}, {:.4g}e9 cell updates/s",
                                         result.steps, format_si(plan.schedule.dt, "s"),
                                         format_duration(result.solver_seconds), rate / 1e9)}};
  if (result.time_segments > 1 || plan.experiment.waveform().is_burst())
    lines.push_back({"", "in " + segments_in_words()});
  return lines;
}

Attributes FdtdPlan::attributes(const Result& result) const {
  return {{"dt_s", plan.schedule.dt},
          {"steps", result.steps},
          {"cell_updates", static_cast<std::int64_t>(plan.cells()) * result.steps},
          {"stepped_updates", result.stepped_updates},
          {"time_segments", result.time_segments}};
}

std::unique_ptr<CasePlan> FdtdPlan::finer() const {
  const std::optional<double> duration = plan.experiment.duration;
  return std::make_unique<FdtdPlan>(
      finer_plan(plan, duration ? std::optional(2 * *duration) : std::nullopt));
}

Refinement FdtdPlan::refined(const Result& result) const {
  const ErrorBudget& budget = result.budget;
  const Experiment& experiment = plan.experiment;
  const bool is_pulse = experiment.waveform().pulse() != nullptr;
  const bool moves = changes(experiment.plasma);
  Numerics next = plan.numerics;
  Choices& chosen = next.chosen;
  std::vector<std::string> changed{raise_sample_rate(*this, result, chosen)};

  // One of the two parts of a miss is above this, and each that is gets refined.
  const double large = budget.miss.error > next.tolerance ? 0.4 * next.tolerance : HUGE_VAL;
  const bool can_wait = !is_pulse || !experiment.duration;
  // No refinement brings back the echo that the user's duration cuts off.
  const bool is_cut_off = !can_wait && result.still_rings && budget.stalls > 0;
  const double rest = is_cut_off ? 0 : budget.miss.error - budget.grid;
  // The grid's part is found at single frequencies of a frozen plasma, so it lacks that of a wave
  // that rings or is trapped. The rest therefore doubles the cells too. That is costly on a
  // generous grid and in a changing plasma, so their first refinement tries without it.
  const bool is_spared = can_wait && result.refinements.empty() &&
                         (moves || plan.cells() >= generous_cells(experiment));
  const std::size_t doubled = rest > large && !is_spared ? twice_the_cells(plan) : 0;
  if (!next.cells && (budget.grid > large || doubled > 0)) {
    chosen.cells = std::max(budget.cells, doubled);
    changed.push_back(fmt::format("{} cells", *chosen.cells));
  }
  if (rest > std::max(large, next.cells ? budget.grid : 0)) {
    // A pulse that rang has already run for longer than its plan.
    const double ran = is_pulse ? static_cast<double>(result.steps) /
                                      static_cast<double>(plan.schedule.expected_steps)
                                : 1;
    const double longer = (moves || budget.stalls > 0 ? 2 : 4) * ran;
    chosen.absorber_index = longer_absorber(plan, longer);
    if (can_wait) {
      chosen.wait *= longer;
      changed.emplace_back(is_pulse ? "a longer run" : "a longer lead-in");
    }
    if (moves) {
      chosen.density_updates *= 2;
      changed.emplace_back("more density updates");
    }
  }
  std::erase(changed, "");
  if (changed.empty()) return {};
  // If refining has not helped, rounding may be what is left.
  const bool needs_double = budget.stalls > 0 && plan.asked_precision == Precision::automatic;
  Plan refined = make_plan(experiment, next,
                           needs_double ? Precision::double_precision : plan.asked_precision);
  if (refined.design.precision != plan.design.precision)
    changed.push_back(name_of(refined.design.precision) + " precision");
  if (next.is_auto) refined.exact = plan.exact;  // It does not depend on the chosen cells.
  return {std::make_unique<FdtdPlan>(std::move(refined)),
          fmt::to_string(fmt::join(changed, " and "))};
}

}  // namespace yeecho::fdtd
