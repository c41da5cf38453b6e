#include "solver/run/auto_cells.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "solver/analysis/full_wave.hpp"
#include "solver/analysis/grid_response.hpp"
#include "solver/model/constants.hpp"
#include "solver/model/errors.hpp"
#include "solver/model/limits.hpp"

namespace yeecho {
namespace {

/// The exact answer at one frequency.
struct Target {
  Complex frequency;
  Response exact;
  double undamping;
};

std::vector<Target> targets_of(const Plan& trial) {
  // On a grid, an upper-hybrid layer's false echo would pass for an error, though the filter
  // removes it from a run. Damping removes it here, and is undone for the true echo.
  const double damping = trial.problem.filter_interval != 0 ? 5e8 : 0;
  const FullWave solution(
      sample(trial.spec.plasma, evenly_spaced(0, trial.spec.grid.length, 2 * trial.cells() - 1)),
      trial.angle, trial.spec.grid.far_end);
  std::vector<Target> targets;
  for (std::size_t k = 0; k < trial.rays.size(); k += trial.rays.size() > 17 ? 2 : 1) {
    const Ray& ray = trial.rays[k];
    const Complex frequency(ray.frequency, damping / (2 * pi));
    const double delay = ray.turn == Turn::cutoff || ray.turn == Turn::wall ? ray.delay : 0;
    targets.push_back(
        {frequency, solution.reflection(frequency), std::exp(std::min(damping * delay, 10.0))});
  }
  return targets;
}

double error_with(std::size_t cells, const Plan& trial, const GridDesign& design,
                  const std::vector<Target>& targets) {
  const auto [problem, dt] =
      discretise(sample(trial.spec.plasma, evenly_spaced(0, design.grid.length, cells)), design);
  double error = 0;
  for (const auto& [frequency, exact, undamping] : targets) {
    error = std::max(error,
                     undamping * distance(grid_response(problem, 2 * pi * dt * frequency), exact));
  }
  return error;
}

}  // namespace

std::size_t cells_for(const Grid& grid, double frequency, double cells_per_wavelength) {
  const double cells =
      std::ceil(cells_per_wavelength * grid.length * frequency / speed_of_light) + 1;
  return static_cast<std::size_t>(std::clamp(cells, 2.0, 1e18));
}

std::size_t choose_cells(const Plan& trial, const GridDesign& design) {
  const std::vector<Target> targets = targets_of(trial);
  const double tolerance = design.grid.phase_tolerance;
  const std::size_t fewest = std::max<std::size_t>(
      cells_for(design.grid, design.band.high, fewest_cells_per_wavelength), 33);
  // The search aims at 0.6 of the tolerance. The rest is for the receiver and unsampled
  // frequencies.
  std::size_t failed = 0;
  std::size_t passed = 0;
  std::size_t cells = std::max(trial.cells() / 4, fewest);
  for (int round = 0; round < 12; ++round) {
    const double share = error_with(cells, trial, design, targets) / tolerance;
    (share <= 0.75 ? passed : failed) = cells;
    if (passed != 0 &&
        (passed == fewest || (passed == cells && share > 0.45) || passed < failed + failed / 8))
      break;
    const double scale = std::clamp(std::pow(share / 0.6, 1.0 / design.grid.order), 0.4, 3.0);
    cells = std::max({static_cast<std::size_t>(scale * static_cast<double>(cells)),
                      failed + failed / 16, fewest});
    if (passed != 0 && cells >= passed) cells = (passed + failed) / 2;
    if (cells > std::min(64 * trial.cells(), limits::cells)) break;
  }
  if (passed == 0) {
    throw InputError("grid.phase_tolerance_rad",
                     fmt::format("{:g} rad is not met even by {} cells; loosen it, smooth any jump "
                                 "in the profiles, or give grid.cells a number",
                                 tolerance, failed));
  }
  return passed;
}

}  // namespace yeecho
