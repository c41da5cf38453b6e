#include "solver/fdtd/segments/reached_nodes.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "solver/fdtd/grid/absorber.hpp"
#include "solver/fdtd/grid/grid_response.hpp"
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
/// A wave whose N² is closer to zero than this may be reflected.
constexpr double near_cutoff = 0.1;
/// The plasma is searched at every so many nodes, which is a small part of a wavelength.
constexpr std::size_t stride = 4;
/// An absorber in the place of the rest may change the echo by this much.
constexpr double harmless = 2e-5;
constexpr std::size_t fewest_nodes = 16;

Problem first_nodes(Problem problem, std::size_t nodes) {
  auto& [x, y, z] = problem.wc_dt;
  for (auto* values : {&problem.wp_dt_squared, &x, &y, &z, &problem.nu_dt})
    values->resize(std::min(values->size(), nodes));
  return problem;
}

}  // namespace

ReachedNodes::ReachedNodes(const Plan& plan) : plan_(plan) {
  const Plasma& plasma = plan.experiment.plasma;
  if (!plan.schedule.snapshot_steps.empty() || !changes_only_by_turbulence(plasma)) return;
  std::vector<double> least = plan.problem.wp_dt_squared;
  std::vector<double> most = least;
  if (changes(plasma)) {
    PlasmaUpdates updates(plan);
    for (const double time :
         probe_times(plan.experiment.plasma_end_time().value(), turbulence_probes)) {
      const auto w = updates.frozen_at(time);
      if (!w) return;
      for (std::size_t node = 0; node < w->size(); ++node) {
        least[node] = std::min(least[node], (*w)[node]);
        most[node] = std::max(most[node], (*w)[node]);
      }
    }
  }
  for (std::size_t node = 0; node < least.size(); ++node) {
    const double spread = most[node] - least[node];
    least_.push_back(std::max(least[node] - spread, 0.0));
    most_.push_back(most[node] + spread);
  }
}

double ReachedNodes::omega_dt(double frequency) const {
  return 2 * pi * frequency * plan_.schedule.dt;
}

double ReachedNodes::index_squared(Mode mode, std::size_t node, double w, double frequency) const {
  const auto [x, y, z] = plan_.problem.at(node, w).r;
  const double scale = 1 / (omega_dt(frequency) * omega_dt(frequency));
  return refractive_index_squared(mode, w * scale, x * x * scale, (y * y + z * z) * scale);
}

/// For the O-mode equations. With the others, a second branch may pass a cutoff.
std::optional<Problem> ReachedNodes::ended_by_metal(double highest) const {
  const Problem& whole = plan_.problem;
  const double omega = omega_dt(spectrum_margin * highest);
  double e_folds = 0;
  std::size_t nodes = 0;
  for (; nodes < whole.cells && e_folds < opaque; ++nodes) {
    // N² = 1 - wp² / (w² + nu²) in its real part. A gap where the wave runs could trap it.
    const double nu = whole.at(nodes, 0).nu;
    const double excess = least_[nodes] / (1 + std::pow(nu / omega, 2)) - omega * omega;
    e_folds = excess > 0 ? e_folds + 2 * std::asinh(std::sqrt(excess) / 2) : 0;
  }
  nodes = std::max(nodes + 1, fewest_nodes);
  if (nodes >= whole.cells) return std::nullopt;
  Problem problem = first_nodes(whole, nodes);
  problem.cells = nodes;
  problem.e_damping = problem.b_damping = {};
  return problem;
}

/// The first node behind all cutoffs of all modes. Towards a cutoff N² falls as the density rises,
/// and as the frequency falls.
std::size_t ReachedNodes::end_of_cutoffs(std::span<const Band> bands) const {
  const std::size_t cells = plan_.problem.cells;
  std::size_t end = fewest_nodes;
  for (const Mode mode : modes_of(plan_.problem.equations)) {
    for (const Band& band : bands) {
      double before = 1;
      for (std::size_t node = 0; node < cells; node += stride) {
        const double top = index_squared(mode, node, least_[node], band.high);
        const double bottom = index_squared(mode, node, most_[node], band.low);
        if (std::max(before, top) > -near_cutoff && bottom < near_cutoff)
          end = std::max(end, node + stride);
        before = top;
      }
    }
  }
  return std::min(end, cells);
}

/// A steady tone lies in the middle of its band, and a chirp's slowest waves at the ends. The
/// second echo is that of the thinnest plasma, which lets the most through.
ReachedNodes::Echoes ReachedNodes::echoes_of(const Problem& problem,
                                             std::span<const Band> bands) const {
  const Problem thinnest = thinned(problem);
  Echoes echoes;
  for (const Band& band : bands) {
    const double inside = plan_.experiment.waveform().is_steady() ? 0.5 : 0;
    const double low = omega_dt(std::lerp(band.low, band.high, inside));
    const double high = omega_dt(std::lerp(band.high, band.low, inside));
    echoes.push_back({low, false, grid_response(problem, low)});
    echoes.push_back({high, true, grid_response(thinnest, high)});
  }
  return echoes;
}

Problem ReachedNodes::thinned(Problem problem) const {
  // The lowest values themselves are jagged, and would scatter the wave.
  const std::vector<double>& whole = plan_.problem.wp_dt_squared;
  const double total = std::reduce(whole.begin(), whole.end());
  const double fraction = total > 0 ? std::reduce(least_.begin(), least_.end()) / total : 1;
  for (double& w : problem.wp_dt_squared) w *= fraction;
  return problem;
}

bool ReachedNodes::agrees(const Problem& problem, const Echoes& wanted) const {
  const Problem thinnest = thinned(problem);
  return std::ranges::all_of(wanted, [&](const KnownEcho& echo) {
    return distance(grid_response(echo.is_of_thinnest ? thinnest : problem, echo.omega_dt),
                    echo.value) <= harmless;
  });
}

/// What runs on behind the last cutoff never returns, so it may as well be absorbed there.
std::optional<Problem> ReachedNodes::ended_by_absorber(std::span<const Band> bands) const {
  const Problem& whole = plan_.problem;
  if (plan_.design.far_end != FarEnd::absorber) return std::nullopt;
  const std::size_t cells = end_of_cutoffs(bands);
  // A cutoff on the last node lies inside a chirp's band, where no echo would test it.
  if (cells == whole.cells && !plan_.experiment.waveform().is_steady()) return std::nullopt;
  const auto ended = [&](double index) {
    Problem problem = whole;
    problem.cells = cells;
    damp_behind_cells(problem, std::ranges::min(bands, {}, &Band::low).low, index, plan_.dx());
    const std::size_t nodes = cells + problem.e_damping.size();
    return first_nodes(std::move(problem), nodes);
  };
  // Geometrical optics misses a jump, fine turbulence and tunnelling, so the grid has the last
  // word.
  const Echoes wanted = echoes_of(whole, bands);
  const std::optional<double> index = index_of_shortest_ending(
      ended, [&](const Problem& shorter) { return agrees(shorter, wanted); }, whole.nodes(), 1);
  return index ? std::optional(ended(*index)) : std::nullopt;
}

Problem ReachedNodes::part_for(std::span<const Band> bands) const {
  if (least_.empty()) return plan_.problem;
  std::optional<Problem> part;
  if (plan_.problem.equations == Equations::o_mode)
    part = ended_by_metal(std::ranges::max(bands, {}, &Band::high).high);
  if (!part) part = ended_by_absorber(bands);
  return std::move(part).value_or(plan_.problem);
}

}  // namespace yeecho::fdtd
