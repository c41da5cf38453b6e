#include "solver/fdtd/plan/auto_cells.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

#include "solver/core/limits.hpp"
#include "solver/core/threads.hpp"
#include "solver/fdtd/grid/cell_averages.hpp"
#include "solver/fdtd/plan/grid_error.hpp"
#include "solver/fdtd/plan/resolution.hpp"
#include "solver/plasma/density_sampler.hpp"
#include "solver/plasma/turbulence_field.hpp"

namespace yeecho::fdtd {
namespace {

/// A trial grid has at least this many cells, to resolve a profile on a line of few wavelengths.
constexpr std::size_t fewest_trial_cells = 2000;
/// A trial grid is doubled for a fine fluctuation up to here, which leaves room for the search.
constexpr std::size_t finest_trial = limits::cells / 32;
/// No chosen grid has fewer cells, however long the wave.
constexpr std::size_t fewest_chosen_cells = 33;
/// The search gives up at this many times the trial's cells,
constexpr std::size_t most_over_trial = 64;
/// or after this many grids. A smooth profile needs three or four.
constexpr int most_rounds = 16;
constexpr int orderly_rounds = 5;
/// An error that this many times the cells do not halve is not the grid's.
constexpr std::size_t stalled = 4;
/// No grid puts more jumps than this halfway between its nodes.
constexpr std::size_t most_aligned_jumps = 4;
/// The error is found at this many frequencies at most.
constexpr std::size_t most_targets = 17;
/// A changing plasma is checked at this many moments more, and at its end,
constexpr int later_moments = 7;
/// each at this many frequencies at most.
constexpr std::size_t most_later_targets = 8;
/// The moment of the largest error of a long record lies above those few, so they get this fraction
/// of the tolerance.
constexpr double changing_fraction = 0.85;
/// Fewer than this many of a pulse's stored frequencies are searched for waves that linger,
constexpr std::size_t most_scanned = 1024;
/// and this many of those are checked too.
constexpr std::size_t most_lingering_targets = 4;
/// They may raise the cells by this factor. A sharper resonance would outlast the run anyway.
constexpr std::size_t most_for_lingering = 4;

// The error of a grid as a fraction of the tolerance. The rest of the tolerance is for the receiver
// and for the frequencies between the targets.
constexpr double aimed_fraction = 0.6;
constexpr double passing_fraction = 0.75;
constexpr double lingering_fraction =
    0.8;  ///< Below this, a wave that lingers needs no finer grid.
constexpr double wasteful_fraction = 0.45;  ///< Below this, a coarser grid is tried.

/// Far from the solution the error does not follow the order, so a round scales the cells within
/// this.
constexpr double least_scale = 0.4;
constexpr double most_scale = 3;
/// The search ends when a failed and a passed grid differ by less than one part in this many.
constexpr std::size_t close_enough = 8;

/// The grid for all seeds comes from those of this many stand-in seeds. The finest of them is left
/// out, because about one seed in ten has a sharp resonance of its own.
constexpr std::uint64_t stand_ins = 5;
/// It is this factor above their mean, which leaves a typical seed half of the tolerance.
constexpr double seed_margin = 1.08;
/// If they differ by more than this factor, the turbulence is too strong for one grid.
constexpr double most_seed_spread = 1.25;

/// The band at t = 0, and for tones in a changing plasma, later moments too.
std::vector<FrozenCase> targets_of(const Plan& trial) {
  const Waveform& waveform = trial.experiment.waveform();
  const std::vector<Ray>& rays = trial.preview.rays;
  std::vector<FrozenCase> targets;
  const std::size_t stride = rays.size() > most_targets ? 2 : 1;
  for (std::size_t k = 0; k < rays.size(); k += stride) targets.push_back({rays[k].frequency});
  if (waveform.pulse() != nullptr || !changes(trial.experiment.plasma)) return targets;

  const double end = trial.experiment.plasma_end_time().value();
  std::vector<double> times = probe_times(end, later_moments);
  times.push_back(end);
  for (const double time : times) {
    for (const double frequency : waveform.frequencies_at(time, most_later_targets))
      targets.push_back({frequency, time});
  }
  return targets;
}

/// The stored frequencies of a pulse at which the exact reflection changes fastest. A wave lingers
/// there, and gathers more of the grid's error than at the frequencies around it.
std::vector<FrozenCase> lingering_targets(const Plan& trial, const frequency::SlabSolver& solver) {
  if (trial.experiment.waveform().pulse() == nullptr) return {};
  const std::vector<double>& stored = trial.experiment.output.frequencies;
  std::vector<FrozenCase> cases;
  for (std::size_t k = 0; k < stored.size(); k += stored.size() / most_scanned + 1)
    cases.push_back({stored[k]});
  const std::vector<FrozenSolution> solutions = solver.solve(cases, Slopes::yes, Progress());
  std::vector<std::pair<double, double>> by_slope;
  by_slope.reserve(solutions.size());
  for (std::size_t k = 0; k < solutions.size(); ++k)
    by_slope.emplace_back(distance(solutions[k].echo.slope, {}), cases[k].frequency.real());
  std::ranges::sort(by_slope, std::greater());
  cases.resize(std::min(cases.size(), most_lingering_targets));
  for (std::size_t k = 0; k < cases.size(); ++k) cases[k] = {by_slope[k].second};
  return cases;
}

/// A search for the fewest cells whose error is within the tolerance.
class Search {
 public:
  explicit Search(const Plan& trial)
      : trial_(trial),
        jumps_(CellAverages(trial.experiment.plasma, trial.plasma(), trial.design).jumps()) {}

  struct Outcome {
    std::size_t passed = 0;  ///< 0 if no grid did.
    std::size_t failed = 0;
    std::size_t last_gain = 0;  ///< The last grid that halved the error.
  };

  [[nodiscard]] Outcome run(const GridError& grid, std::size_t cells, std::size_t fewest,
                            std::size_t most) const {
    const int order = jumps_.empty() ? trial_.numerics.order : 2;
    const bool has_moments =
        changes(trial_.experiment.plasma) && trial_.experiment.waveform().is_steady();
    const double allowed = trial_.numerics.tolerance * (has_moments ? changing_fraction : 1);
    Outcome outcome;
    auto& [passed, failed, last_gain] = outcome;
    double least_fraction = HUGE_VAL;
    for (int round = 0; round < most_rounds && cells <= most; ++round) {
      cells = aligned(cells);
      if (passed != 0 && cells >= passed) break;
      const double fraction = grid.error_with(cells).error / allowed;
      (fraction <= passing_fraction ? passed : failed) = cells;
      if (fraction < least_fraction / 2) {
        least_fraction = fraction;
        last_gain = cells;
      }
      if (passed != 0 && (passed == fewest || (passed == cells && fraction > wasteful_fraction) ||
                          passed < failed + failed / close_enough))
        break;
      // An error that outlasts the first rounds does not fall with the order of the scheme.
      const int seen_order = passed == 0 && round >= orderly_rounds ? 1 : order;
      const double scale = std::clamp(std::pow(fraction / aimed_fraction, 1.0 / seen_order),
                                      least_scale, most_scale);
      cells = std::max({static_cast<std::size_t>(scale * static_cast<double>(cells)),
                        failed + failed / (2 * close_enough), fewest});
      if (passed != 0 && cells >= passed) cells = (passed + failed) / 2;
    }
    return outcome;
  }

 private:
  /// Of `cells` and a few more, the number that puts the jumps nearest to halfway between two
  /// nodes. Each cell then holds one kind of plasma, which is second order in any magnetic field.
  [[nodiscard]] std::size_t aligned(std::size_t cells) const {
    if (jumps_.empty() || jumps_.size() > most_aligned_jumps) return cells;
    const auto offset = [&](std::size_t count) {
      const double dx = trial_.experiment.length /
                        (static_cast<double>(count) - (trial_.design.ends_between_nodes ? 0.5 : 1));
      double largest = 0;
      for (const double x : jumps_)
        largest = std::max(largest, std::abs(std::fmod(x / dx, 1) - 0.5));
      return largest;
    };
    std::size_t best = cells;
    for (std::size_t count = cells; count <= cells + cells / (2 * close_enough); ++count) {
      if (count <= limits::cells && offset(count) < offset(best)) best = count;
    }
    return best;
  }

  const Plan& trial_;
  std::vector<double> jumps_;
};

std::size_t search(const Plan& trial) {
  const double tolerance = trial.numerics.tolerance;
  const auto backend = frequency::make_cpu_backend();
  const frequency::SlabSolver solver(trial.experiment, trial.preview, *backend,
                                     frequency::tolerances_for(trial.cells(), tolerance));
  const Search search(trial);
  std::vector<FrozenCase> targets = targets_of(trial);
  const std::size_t fewest = std::max(fewest_cells(trial.experiment), fewest_chosen_cells);
  const std::size_t most = std::min(most_over_trial * trial.cells(), limits::cells);
  // Most cases end near a quarter of the trial's cells.
  const auto [passed, failed, last_gain] = search.run(
      GridError(trial, solver, targets), std::max(trial.cells() / 4, fewest), fewest, most);
  if (passed == 0) {
    // More cells do not help. The case runs, and its self-check names the cause.
    if (stalled * last_gain <= failed) return std::max(last_gain, trial.cells());
    throw InputError("grid.phase_tolerance_rad",
                     fmt::format("{:g} rad is not met even by {} cells; loosen it, or give "
                                 "grid.cells a number",
                                 tolerance, failed));
  }

  const std::vector<FrozenCase> lingering = lingering_targets(trial, solver);
  if (lingering.empty() || GridError(trial, solver, lingering).error_with(passed).error <=
                               lingering_fraction * tolerance)
    return passed;
  targets.insert(targets.end(), lingering.begin(), lingering.end());
  const Search::Outcome finer = search.run(GridError(trial, solver, targets), passed, passed,
                                           std::min(most_for_lingering * passed, most));
  return finer.passed != 0 ? finer.passed : passed;
}

}  // namespace

std::size_t trial_cells(const Experiment& experiment) {
  // The exact solution takes twice the trial's cells.
  std::size_t cells = std::clamp(generous_cells(experiment), fewest_trial_cells, limits::cells / 2);
  while (cells < finest_trial &&
         find_aliasing(experiment, cells, experiment.plasma_end_time().value_or(0)))
    cells *= 2;
  return cells | 1;
}

std::size_t choose_cells(const Plan& trial) {
  std::size_t cells = search(trial);
  const double end = trial.experiment.last_start() + trial.timeline.record_end;
  while (cells < trial.cells() && find_aliasing(trial.experiment, cells, end)) cells += cells / 4;
  return cells;
}

std::size_t shared_cells(const Experiment& experiment,
                         const std::function<std::size_t(const Experiment&)>& cells_for) {
  // Tones in a changing plasma take far longer than their search.
  if (!has_turbulence(experiment.plasma) ||
      (changes(experiment.plasma) && experiment.waveform().pulse() == nullptr))
    return 0;
  std::vector<std::future<std::size_t>> searches;
  searches.reserve(stand_ins);
  for (std::uint64_t set = 0; set < stand_ins; ++set) {
    searches.push_back(in_background_if_possible([&, set] {
      Experiment stand_in = experiment;
      stand_in.plasma = stand_in_for(experiment.plasma, set);
      return cells_for(stand_in);
    }));
  }
  std::vector<std::size_t> found(stand_ins);
  try {
    std::ranges::transform(searches, found.begin(), [](auto& search) { return search.get(); });
  } catch (const Error&) {
    return 0;  // The case's own search shows whether the fault is its own too.
  }
  found.erase(std::ranges::max_element(found));
  const auto [fewest, most] = std::ranges::minmax(found);
  if (static_cast<double>(most) > most_seed_spread * static_cast<double>(fewest)) return 0;
  const double mean = std::accumulate(found.begin(), found.end(), 0.0) / (stand_ins - 1);
  return std::clamp(static_cast<std::size_t>(seed_margin * mean), most, limits::cells);
}

}  // namespace yeecho::fdtd
