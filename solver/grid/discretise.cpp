#include "solver/grid/discretise.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "solver/grid/absorber.hpp"
#include "solver/model/constants.hpp"

namespace yeecho {
namespace {

bool any_nonzero(const std::vector<double>& values) {
  return std::ranges::any_of(values, [](double value) { return value != 0; });
}

/// The largest S² that is stable at wp dx / c = sqrt(`plasma`), less the margin.
double courant_squared(int order, double plasma, Precision precision) {
  // S² = eps - W/4 with w = plasma S² is a quadratic in S² at order 4, and linear at order 2.
  const double linear = 1 + plasma / (order == 2 ? 4 : 12);
  const double quadratic = order == 2 ? 0 : plasma * plasma / 48;
  const double limit = 2 / (linear + std::sqrt(linear * linear + 4 * quadratic));
  const double stable = limit * (1 - stability_margin);
  // S² is the coefficient of vacuum. Rounded after dt was chosen, it would change the speed of
  // light.
  return precision == Precision::single_precision ? static_cast<float>(stable) : stable;
}

/// The wp² that the time step allows for. Denser plasma is far past every cutoff, and terms_of()
/// keeps it stable without a shorter step.
double design_plasma_squared(const PlasmaSamples& plasma, const GridDesign& design, double dx) {
  double highest = 0;
  for (std::size_t i = 0; i < plasma.x.size(); ++i) {
    highest =
        std::max(highest, plasma_frequency_squared(design.max_density.value_or(plasma.density[i]),
                                                   effective_mass(plasma.temperature[i])));
  }
  const double enough = std::min(4 * 2 * pi * design.band.high, speed_of_light / dx);
  return std::min(highest, enough * enough);
}

void add_gyration(Problem& problem, const PlasmaSamples& plasma, double angle, double dt) {
  const auto& [bx, by, bz] = plasma.magnetic_field;
  if (!any_nonzero(bx) && !any_nonzero(by) && !any_nonzero(bz)) return;
  const AntennaFrame frame(angle);
  for (auto& component : problem.gyration) component.resize(problem.nodes());
  for (std::size_t i = 0; i < problem.cells; ++i) {
    const double per_tesla = cyclotron_frequency(dt, effective_mass(plasma.temperature[i]));
    problem.gyration[0][i] = per_tesla * bx[i];
    std::tie(problem.gyration[1][i], problem.gyration[2][i]) =
        frame.from_user(per_tesla * by[i], per_tesla * bz[i]);
  }
  for (auto& component : problem.gyration) {
    if (!any_nonzero(component)) component = std::vector<double>();
  }
}

}  // namespace

Discretisation discretise(const PlasmaSamples& plasma, const GridDesign& design) {
  Problem problem;
  problem.cell_type = design.cell_type;
  problem.cells = plasma.x.size();
  const double dx = design.grid.length / static_cast<double>(problem.cells - 1);
  const double crossing = dx / speed_of_light;
  const int order = design.grid.order;
  problem.stencil = {
      order, courant_squared(order, design_plasma_squared(plasma, design, dx) * crossing * crossing,
                             design.precision)};
  const double dt = std::sqrt(problem.stencil.courant_squared) * crossing;

  problem.plasma = PlasmaScale(plasma, dt, problem.cells)(plasma.density);
  add_gyration(problem, plasma, design.angle, dt);
  if (any_nonzero(plasma.collision_rate)) {
    for (const double rate : plasma.collision_rate) problem.collisions.push_back(rate * dt);
  }
  if (design.grid.far_end == FarEnd::absorber) add_absorber(problem, plasma, design, dt);
  return {std::move(problem), dt};
}

PlasmaScale::PlasmaScale(const PlasmaSamples& plasma, double dt, std::size_t nodes)
    : per_density_(plasma.temperature), nodes_(nodes) {
  for (double& value : per_density_)
    value = plasma_frequency_squared(dt * dt, effective_mass(value));
}

std::vector<double> PlasmaScale::operator()(std::span<const double> density) const {
  std::vector<double> plasma(nodes_, density.back() * per_density_.back());
  for (std::size_t i = 0; i < per_density_.size(); ++i) plasma[i] = density[i] * per_density_[i];
  return plasma;
}

std::int64_t filter_interval(const Problem& problem, double dt, const Band& band) {
  if (problem.cell_type == CellType::o) return 0;
  // The higher root of w⁴ - (wp² + wc²) w² + wp² wcx² = 0, in cycles a step.
  const auto upper_hybrid = [&](std::size_t node) {
    const NodePlasma at = problem.at(node, problem.plasma[node]);
    const double half_sum = (at.w + at.r[0] * at.r[0] + at.r[1] * at.r[1] + at.r[2] * at.r[2]) / 2;
    return std::sqrt(half_sum +
                     std::sqrt(std::max(half_sum * half_sum - at.w * at.r[0] * at.r[0], 0.0))) /
           (2 * pi);
  };
  // A layer's false echo comes after 1 / (its step in frequency from one node to the next). A jump
  // holds no layer, only two flat sides.
  constexpr double jump = 0.05;
  double steepest = 0;
  double before = upper_hybrid(0);
  for (std::size_t node = 1; node < problem.cells; ++node) {
    const double here = upper_hybrid(node);
    const double step = std::abs(here - before);
    if (here > band.low * dt && here < band.high * dt && problem.plasma[node] > 0 &&
        step < jump * here) {
      steepest = std::max(steepest, step);
    }
    before = here;
  }
  if (steepest == 0) return 0;
  return static_cast<std::int64_t>(
      std::bit_floor(static_cast<std::uint64_t>(std::clamp(1 / (200 * steepest), 8.0, 1e9))));
}

}  // namespace yeecho
