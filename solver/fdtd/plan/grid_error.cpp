#include "solver/fdtd/plan/grid_error.hpp"

#include <utility>

#include "solver/fdtd/grid/cell_averages.hpp"
#include "solver/fdtd/grid/discretise.hpp"
#include "solver/fdtd/grid/grid_response.hpp"
#include "solver/plasma/density_sampler.hpp"

namespace yeecho::fdtd {
namespace {

/// A damping is undone for the true echo, by a factor of at most exp(this). That also magnifies the
/// errors of earlier echoes, so a late echo gets less damping. It comes from a flat profile,
/// through which no wave tunnels to a layer.
constexpr double most_undamping = 2;
/// The filter needs plasma on all of its five nodes, so it spares this many next to a vacuum.
constexpr std::size_t unfiltered_nodes = 3;

/// Whether a frequency has a resonance that the filter reaches. The false echo of one at the
/// plasma's edge stays in the run, and is an error of the grid.
bool has_filtered_layer(const Problem& problem, double omega_dt) {
  const std::vector<double>& w = problem.wp_dt_squared;
  const double squared = omega_dt * omega_dt;
  // It changes its sign at each resonance. Along the field only the cyclotron resonance is left.
  const auto denominator = [&](std::size_t node) {
    const auto [x, y, z] = problem.at(node, w[node]).r;
    const double across = y * y + z * z;
    return (squared - x * x) * (across == 0 ? 1 : squared - w[node]) - squared * across;
  };
  std::size_t filled = 0;  // The nodes with plasma in a row.
  for (std::size_t node = 0; node < problem.cells; ++node) {
    filled = w[node] == 0 ? 0 : filled + 1;
    if (filled > unfiltered_nodes && denominator(node - 1) * denominator(node) <= 0) return true;
  }
  return false;
}

}  // namespace

GridError::GridError(const Plan& plan, const frequency::SlabSolver& solver,
                     std::vector<FrozenCase> targets, double false_echo_damping,
                     const Progress& progress)
    : plan_(plan), targets_(std::move(targets)) {
  if (changes(plan.experiment.plasma)) {
    DensitySampler sampler(plan.experiment.plasma, plan.plasma().x);
    targets_.erase(
        std::ranges::find_if(targets_,
                             [&](const auto& target) { return !sampler.if_finite(target.time); }),
        targets_.end());
  }
  const bool has_filter = plan.problem.filter_interval != 0;
  const double duration = static_cast<double>(plan.schedule.most_steps) * plan.schedule.dt;
  plain_ = damped(solver, has_filter ? most_undamping / duration : 0, progress);
  if (has_filter && false_echo_damping > 0)
    filtered_ = damped(solver, false_echo_damping, progress);
}

std::vector<GridError::Reference> GridError::damped(const frequency::SlabSolver& solver,
                                                    double damping,
                                                    const Progress& progress) const {
  std::vector<FrozenCase> cases = targets_;
  std::vector<Reference> references;
  for (FrozenCase& target : cases) {
    const double frequency = target.frequency.real();
    const Ray& ray = *std::ranges::min_element(plan_.preview.rays, {}, [&](const Ray& one) {
      return std::abs(one.frequency - frequency);
    });
    const double delay = ray.is_reflected() ? ray.delay : 0;
    const double own = damping * delay > most_undamping ? most_undamping / delay : damping;
    target.frequency = {frequency, own / (2 * pi)};
    references.push_back({target.frequency, own > 0 ? std::exp(own * delay) : 1});
  }
  const std::vector<FrozenSolution> solutions = solver.solve(cases, Slopes::no, progress);
  for (std::size_t k = 0; k < cases.size(); ++k) references[k].echo = solutions[k].echo.value;
  return references;
}

LargestError GridError::error_with(std::size_t cells) const {
  PlasmaSamples plasma = (plan_.design.ends_between_nodes ? up_to_last_node(plan_.experiment, cells)
                                                          : plan_.experiment)
                             .sample_plasma(cells);
  DensitySampler sampler(plan_.experiment.plasma, plasma.x);
  CellAverages averages(plan_.experiment.plasma, plasma, plan_.design);
  GridDesign design = plan_.design;
  // More cells would not remove the error of a shortened absorber.
  design.least_index = std::min(design.least_index, usual_least_index);
  // As in a run, the absorber is made once, and only the density changes.
  Discretisation grid = discretise_averaged(plasma, averages, design);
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
    const bool is_filtered = !filtered_.empty() && has_filtered_layer(problem, omega_dt);
    const Reference& exact = is_filtered ? filtered_[k] : plain_[k];
    const double error =
        exact.undamping *
        distance(grid_response(problem, 2 * pi * grid.dt * exact.frequency), exact.echo);
    largest.take({error, frequency.real(), time});
  }
  return largest;
}

}  // namespace yeecho::fdtd
