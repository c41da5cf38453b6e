#include "solver/fdtd/plan/grid_error.hpp"

#include <utility>

#include "solver/fdtd/grid/cell_averages.hpp"
#include "solver/fdtd/grid/discretise.hpp"
#include "solver/fdtd/grid/grid_response.hpp"
#include "solver/plasma/density_sampler.hpp"

namespace yeecho::fdtd {
namespace {

/// In 1/s. An upper-hybrid layer's false echo would pass for an error of the grid, though the
/// filter removes it from a run. This damping removes it here, and is undone for the true echo,
constexpr double false_echo_damping = 5e8;
/// by a factor of at most exp(this). That also magnifies the errors of earlier echoes, so a late
/// echo gets less damping. It comes from a flat profile, through which no wave tunnels to a layer.
constexpr double most_undamping = 2;
/// The filter needs plasma on all of its five nodes, so it spares this many next to a vacuum.
constexpr std::size_t unfiltered_nodes = 3;

/// Whether the upper-hybrid layer of a frequency lies so near the plasma's edge that the filter
/// does not reach it. Its false echo then stays in the run, and is an error of the grid.
bool has_layer_at_edge(const Problem& problem, double omega_dt) {
  const std::vector<double>& w = problem.wp_dt_squared;
  const auto is_above = [&](std::size_t node) {
    const auto [x, y, z] = problem.at(node, w[node]).r;
    return w[node] + x * x + y * y + z * z > omega_dt * omega_dt;
  };
  for (std::size_t edge = 0; edge + unfiltered_nodes < problem.cells; ++edge) {
    if (w[edge] == 0 && w[edge + 1] != 0 && is_above(edge) != is_above(edge + unfiltered_nodes))
      return true;
  }
  return false;
}

}  // namespace

GridError::GridError(const Plan& plan, const frequency::SlabSolver& solver,
                     std::vector<FrozenCase> targets, const Progress& progress)
    : plan_(plan), targets_(std::move(targets)) {
  if (changes(plan.experiment.plasma)) {
    DensitySampler sampler(plan.experiment.plasma, plan.plasma().x);
    targets_.erase(
        std::ranges::find_if(targets_,
                             [&](const auto& target) { return !sampler.if_finite(target.time); }),
        targets_.end());
  }
  const double damping = plan.problem.filter_interval != 0 ? false_echo_damping : 0;
  if (damping != 0) undamped_ = solver.solve(targets_, Slopes::no, progress);
  for (FrozenCase& target : targets_) {
    const double frequency = target.frequency.real();
    const Ray& ray = *std::ranges::min_element(
        plan.preview.rays, {}, [&](const Ray& one) { return std::abs(one.frequency - frequency); });
    const double delay = ray.is_reflected() ? ray.delay : 0;
    const double own = damping * delay > most_undamping ? most_undamping / delay : damping;
    target.frequency = {frequency, own / (2 * pi)};
    undamping_.push_back(std::exp(own * delay));
  }
  exact_ = solver.solve(targets_, Slopes::no, progress);
}

LargestError GridError::error_with(std::size_t cells) const {
  PlasmaSamples plasma = (plan_.design.ends_between_nodes ? up_to_last_node(plan_.experiment, cells)
                                                          : plan_.experiment)
                             .sample_plasma(cells);
  DensitySampler sampler(plan_.experiment.plasma, plasma.x);
  CellAverages averages(plan_.experiment.plasma, plasma, plan_.design);
  // As in a run, the absorber is made once, and only the density changes.
  Discretisation grid = discretise_averaged(plasma, averages, plan_.design);
  Problem& problem = grid.problem;
  const DensityScale scale(plasma, plan_.design, grid.dt, problem.nodes());
  LargestError largest;
  double now = 0;
  for (std::size_t k = 0; k < targets_.size(); ++k) {
    const auto [frequency, time] = targets_[k];
    if (std::exchange(now, time) != time && changes(plan_.experiment.plasma))
      problem.wp_dt_squared =
          scale(averages(sampler.if_finite(time).value_or(plasma.density), time));
    const double omega_dt = 2 * pi * grid.dt * frequency.real();
    const double error =
        !undamped_.empty() && has_layer_at_edge(problem, omega_dt)
            ? distance(grid_response(problem, omega_dt), undamped_[k].echo.value)
            : undamping_[k] * distance(grid_response(problem, 2 * pi * grid.dt * frequency),
                                       exact_[k].echo.value);
    largest.take({error, frequency.real(), time});
  }
  return largest;
}

}  // namespace yeecho::fdtd
