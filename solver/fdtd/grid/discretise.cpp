#include "solver/fdtd/grid/discretise.hpp"

#include <algorithm>

#include <cmath>
#include <utility>

#include "solver/core/reductions.hpp"
#include "solver/experiment/polarization.hpp"
#include "solver/fdtd/grid/absorber.hpp"

namespace yeecho::fdtd {
namespace {

/// Plasma whose wp is this many times the top of the band is far past every cutoff.
constexpr double overdense = 4;

bool any_nonzero(const std::vector<double>& values) {
  return std::ranges::any_of(values, [](double value) { return value != 0; });
}

/// The largest S² that is stable at wp dx / c = sqrt(`w`), less the margin.
double courant_squared(int order, double w, Precision precision) {
  // S² = eps - W/4 with (wp dt)² = w S² is a quadratic in S² at order 4, and linear at order 2.
  const double linear = 1 + w / (order == 2 ? 4 : 12);
  const double quadratic = order == 2 ? 0 : w * w / 48;
  const double limit = 2 / (linear + std::sqrt(linear * linear + 4 * quadratic));
  const double stable = limit * (1 - stability_margin);
  // S² is the coefficient of vacuum. Rounded after dt was chosen, it would change the speed of
  // light.
  return precision == Precision::single_precision ? static_cast<float>(stable) : stable;
}

/// The wp² that the time step allows for. Overdense plasma does not count: terms_of()
/// keeps it stable without a shorter step.
double design_wp_squared(const PlasmaSamples& plasma, const GridDesign& design, double dx) {
  double highest = local_plasma(design.max_density.value_or(highest_of(plasma.density))).wp_squared;
  if (!plasma.mass.empty()) {
    std::vector<double> each(plasma.x.size());
    for (std::size_t i = 0; i < each.size(); ++i)
      each[i] = plasma.local(i, design.max_density.value_or(plasma.density[i])).wp_squared;
    highest = highest_of(each);
  }
  const double enough = std::min(overdense * 2 * pi * design.band.high, speed_of_light / dx);
  return std::min(highest, enough * enough);
}

void add_static_field(Problem& problem, const PlasmaSamples& plasma, double angle, double dt) {
  if (!plasma.has_field()) return;
  const AntennaFrame frame(angle);
  for (auto& component : problem.wc_dt) component.resize(problem.nodes());
  for (std::size_t i = 0; i < problem.cells; ++i) {
    const LocalPlasma local = frame.from_user(plasma.local(i));
    for (int axis = 0; axis < 3; ++axis) problem.wc_dt[axis][i] = local.wc[axis] * dt;
  }
  for (auto& component : problem.wc_dt) {
    if (!any_nonzero(component)) component = std::vector<double>();
  }
}

/// Adds an absorber that holds no plasma.
void add_empty_absorber(Problem& problem, PlasmaSamples plasma, const GridDesign& design) {
  plasma.density.back() = 0;
  const double last = std::exchange(problem.wp_dt_squared.back(), 0);
  add_absorber(problem, plasma, design);
  problem.wp_dt_squared[problem.cells - 1] = last;
}

/// Half the density leaves an error of about k dx (X Y)² / 8. Below this X, that is 1e-5 k dx Y².
constexpr double thin = 0.01;

}  // namespace

Discretisation discretise(const PlasmaSamples& plasma, const GridDesign& design) {
  Problem problem;
  problem.equations = design.equations;
  problem.cells = plasma.x.size();
  const double dx = plasma.spacing();
  const double crossing = dx / speed_of_light;
  const int order = design.order;
  problem.stencil = {
      order, courant_squared(order, design_wp_squared(plasma, design, dx) * crossing * crossing,
                             design.precision)};
  const double dt = std::sqrt(problem.stencil.courant_squared) * crossing;

  problem.wp_dt_squared = DensityScale(plasma, design, dt, problem.cells)(plasma.density);
  add_static_field(problem, plasma, design.angle, dt);
  const bool needs_friction = design.max_density && !problem.wc_dt[0].empty();  // In vacuum.
  if (!plasma.collision_rate.is_zero() || needs_friction) {
    for (const double rate : plasma.collision_rate) problem.nu_dt.push_back(rate * dt);
  }
  if (design.far_end == FarEnd::absorber) add_absorber(problem, plasma, design);
  if (design.far_end == FarEnd::vacuum) add_empty_absorber(problem, plasma, design);
  return {std::move(problem), dt};
}

DensityScale::DensityScale(const PlasmaSamples& plasma, const GridDesign& design, double dt,
                           std::size_t nodes)
    : nodes_(nodes), vacuum_behind_(design.far_end == FarEnd::vacuum) {
  std::vector<double> per_density(plasma.x.size(), local_plasma(1).wp_squared * (dt * dt));
  for (std::size_t i = 0; i < plasma.mass.size(); ++i)
    per_density[i] = plasma.local(i, 1).wp_squared * (dt * dt);
  // A node on the jump to vacuum is half a cell of plasma.
  if (vacuum_behind_ && !design.ends_between_nodes) per_density.back() /= 2;
  per_density_ = std::make_shared<const std::vector<double>>(std::move(per_density));
}

std::vector<double> DensityScale::operator()(std::span<const double> density) const {
  const std::vector<double>& per_density = *per_density_;
  std::vector<double> w(nodes_, vacuum_behind_ ? 0 : density.back() * per_density.back());
  for (std::size_t i = 0; i < per_density.size(); ++i) w[i] = density[i] * per_density[i];
  return w;
}

bool ends_between_nodes(const Experiment& experiment) {
  if (experiment.far_end != FarEnd::vacuum) return false;
  const PlasmaSamples end = sample(experiment.plasma, {experiment.length});
  return end.local(0).wc_across_squared() > 0 &&
         end.density[0] > thin * cutoff_density(experiment.band().low);
}

Experiment up_to_last_node(Experiment experiment, std::size_t cells) {
  const auto count = static_cast<double>(cells);
  experiment.length *= (count - 1) / (count - 0.5);
  return experiment;
}

}  // namespace yeecho::fdtd
