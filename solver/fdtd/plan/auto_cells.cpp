#include "solver/fdtd/plan/auto_cells.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "solver/core/limits.hpp"
#include "solver/fdtd/grid/cell_averages.hpp"
#include "solver/fdtd/plan/resolution.hpp"
#include "solver/plasma/density_sampler.hpp"
#include "solver/signal/sampling.hpp"

namespace yeecho::fdtd {
namespace {

/// A trial grid has at least this many cells, to resolve a profile on a line of few wavelengths.
constexpr std::size_t fewest_trial_cells = 2000;
/// No chosen grid has fewer cells, however long the wave.
constexpr std::size_t fewest_chosen_cells = 33;
/// The fraction of the tolerance that the grid may take. The rest is for the frequencies and
/// moments that were not tried, for turbulence, and for the end of the record.
constexpr double aimed_fraction = 0.5;
/// An error within this factor of the aim is near enough.
constexpr double near_aim = 1.25;
/// The first grid is chosen with this many e-folds of damping while light crosses it. With less, a
/// small plasma's false echo would ask for ten times the cells that it needs.
constexpr double first_damping = 2;

std::vector<double> jumps_of(const Plan& plan) {
  return CellAverages(plan.experiment.plasma, plan.plasma(), plan.design).jumps();
}

/// Of `cells` and a few more, the number that puts the jumps nearest to halfway between two nodes.
/// Each cell then holds one kind of plasma, which is second order in any magnetic field.
std::size_t aligned(std::size_t cells, std::span<const double> jumps, const Plan& plan) {
  const auto offset = [&](std::size_t count) {
    const double dx = plan.experiment.length /
                      (static_cast<double>(count) - (plan.design.ends_between_nodes ? 0.5 : 1));
    double largest = 0;
    for (const double x : jumps) largest = std::max(largest, std::abs(std::fmod(x / dx, 1) - 0.5));
    return largest;
  };
  std::size_t best = cells;
  for (std::size_t count = cells;
       !jumps.empty() && count <= std::min(cells + cells / 16, limits::cells); ++count) {
    if (offset(count) < offset(best)) best = count;
  }
  return best;
}

/// Frequencies across the band at t = 0, and for tones in a changing plasma, at later moments too.
std::vector<FrozenCase> targets_of(const Plan& trial) {
  constexpr std::size_t frequencies = 17;
  constexpr int later_moments = 7;
  const Waveform& waveform = trial.experiment.waveform();
  std::vector<FrozenCase> targets;
  for (const double frequency : waveform.typical_frequencies(frequencies))
    targets.push_back({frequency});
  if (waveform.pulse() != nullptr || !changes(trial.experiment.plasma)) return targets;
  const double end = trial.experiment.plasma_end_time().value();
  std::vector<double> times = probe_times(end, later_moments);
  times.push_back(end);
  for (const double time : times) {
    for (const double frequency : waveform.frequencies_at(time, frequencies / 2))
      targets.push_back({frequency, time});
  }
  return targets;
}

}  // namespace

bool has_jumps(const Plan& plan) { return !jumps_of(plan).empty(); }

std::size_t twice_the_cells(const Plan& plan) {
  return aligned(2 * plan.cells(), jumps_of(plan), plan);
}

GridChoice scale_cells(const Plan& plan, const GridError& grid, std::size_t first,
                       std::size_t fewest, std::size_t most) {
  const std::vector<double> jumps = jumps_of(plan);
  const double order = jumps.empty() ? plan.numerics.order : 2;
  const double aim = aimed_fraction * plan.numerics.tolerance;
  GridChoice best{0, HUGE_VAL};
  constexpr int most_rounds = 10;  // A smooth profile needs two or three.
  for (std::size_t cells = first, round = 0; round < most_rounds; ++round) {
    const GridChoice now{aligned(cells, jumps, plan),
                         grid.error_with(aligned(cells, jumps, plan)).error};
    const bool had_passed = best.error <= near_aim * aim;
    const bool passes = now.error <= near_aim * aim;
    if (passes || (!had_passed && now.error < best.error / 2)) best = now;
    // An error that four times the cells do not halve is not the grid's.
    if (passes ? now.error >= aim / near_aim : had_passed || now.cells >= 4 * best.cells) break;
    // Far from the aim the error does not follow the order.
    const double scale = std::clamp(std::pow(now.error / aim, 1 / order), 0.4, 3.0);
    const std::size_t next =
        std::clamp(static_cast<std::size_t>(scale * static_cast<double>(cells)), fewest, most);
    if (std::exchange(cells, next) == next) break;
  }
  return best;
}

std::size_t choose_cells(const Experiment& experiment, const Numerics& numerics,
                         const std::function<Plan(std::size_t)>& plan_on) {
  std::size_t fewest =
      std::max(fewest_cells(experiment), numerics.is_auto ? fewest_chosen_cells : default_cells);
  const double end = experiment.plasma_end_time().value_or(round_trip(experiment));
  while (fewest < large_grid && find_aliasing(experiment, fewest, end)) fewest += fewest / 4;
  // The check of the run refines the rare case that needs more.
  if (!numerics.is_auto && generous_cells(experiment) <= fewest) return fewest;

  const std::size_t generous = std::max(
      std::clamp(generous_cells(experiment), fewest_trial_cells, limits::cells / 2), fewest);
  const Plan trial = plan_on(generous | 1);
  const auto backend = frequency::make_cpu_backend();
  const frequency::SlabSolver solver(trial.experiment, trial.preview, *backend,
                                     frequency::tolerances_for(trial.cells(), numerics.tolerance));
  const GridChoice choice =
      scale_cells(trial,
                  GridError(trial, solver, targets_of(trial),
                            first_damping * speed_of_light / experiment.length),
                  std::max(generous / 4, fewest), fewest, std::min(64 * generous, limits::cells));
  return choice.error <= numerics.tolerance ? choice.cells : std::max(choice.cells, trial.cells());
}

}  // namespace yeecho::fdtd
