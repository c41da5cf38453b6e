#include "solver/fdtd/segments/reached_nodes.hpp"

#include <algorithm>
#include <cmath>

#include "solver/fdtd/plan/plasma_updates.hpp"
#include "solver/plasma/turbulence_field.hpp"

namespace yeecho::fdtd {
namespace {

/// The wave has fallen by this many e-folds at the metal, so the metal changes the echo by 1e-10.
constexpr double opaque = 12;
/// The source's fading widens its spectrum by a few percent.
constexpr double spectrum_margin = 1.03;
/// Turbulence is sampled at this many moments. Their lowest density, less their spread, lies about
/// five standard deviations below the mean.
constexpr int turbulence_probes = 16;

/// For each cell, a w that the plasma stays above. Nothing if its changes cannot be foreseen.
std::optional<std::vector<double>> least_wp_dt_squared(const Plan& plan) {
  const Plasma& plasma = plan.experiment.plasma;
  std::vector<double> least = plan.problem.wp_dt_squared;
  if (!changes(plasma)) return least;
  if (!changes_only_by_turbulence(plasma)) return std::nullopt;
  std::vector<double> most = least;
  DensitySampler sampler(plasma, plan.plasma().x);
  const DensityScale scale(plan.plasma(), plan.design, plan.schedule.dt, least.size());
  for (const double time :
       probe_times(plan.experiment.last_start() + plan.timeline.record_end, turbulence_probes)) {
    const auto density = sampler.if_finite(time);
    if (!density) return std::nullopt;
    const std::vector<double> w = scale(*density);
    for (std::size_t node = 0; node < w.size(); ++node) {
      least[node] = std::min(least[node], w[node]);
      most[node] = std::max(most[node], w[node]);
    }
  }
  for (std::size_t node = 0; node < least.size(); ++node) least[node] -= most[node] - least[node];
  return least;
}

}  // namespace

Problem reached_part(const Plan& plan) {
  Problem problem = plan.problem;
  // With the other equations, a second branch may pass a cutoff.
  if (problem.equations != Equations::o_mode || !plan.schedule.snapshot_steps.empty())
    return problem;
  const auto least = least_wp_dt_squared(plan);
  if (!least) return problem;

  const double omega_dt = 2 * pi * spectrum_margin * plan.timeline.launched.high * plan.schedule.dt;
  double e_folds = 0;
  std::size_t nodes = 0;
  for (; nodes < problem.cells && e_folds < opaque; ++nodes) {
    // N² = 1 - wp² / (w² + nu²) in its real part. A gap where the wave runs could trap it.
    const double nu = problem.at(nodes, 0).nu;
    const double excess = (*least)[nodes] / (1 + std::pow(nu / omega_dt, 2)) - omega_dt * omega_dt;
    e_folds = excess > 0 ? e_folds + 2 * std::asinh(std::sqrt(excess) / 2) : 0;
  }
  constexpr std::size_t fewest_nodes = 16;
  nodes = std::max(nodes + 1, fewest_nodes);
  if (nodes >= problem.cells) return problem;

  problem.cells = nodes;
  problem.e_damping = problem.b_damping = {};
  auto& [x, y, z] = problem.wc_dt;
  for (auto* values : {&problem.wp_dt_squared, &x, &y, &z, &problem.nu_dt})
    values->resize(std::min(values->size(), nodes));
  return problem;
}

}  // namespace yeecho::fdtd
