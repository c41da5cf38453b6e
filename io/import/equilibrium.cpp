#include "io/import/equilibrium.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "solver/core/constants.hpp"
#include "solver/core/errors.hpp"
#include "solver/plasma/profile.hpp"

namespace yeecho::importing {
namespace {

/// The point between `yes` and `no` at which `holds` stops being true.
template <class Predicate>
double bisect(double yes, double no, Predicate holds) {
  for (int i = 0; i < 40; ++i) {
    const double middle = (yes + no) / 2;
    (holds(middle) ? yes : no) = middle;
  }
  return yes;
}

/// Walks from `start` while `holds`, and returns where that ends, or the grid does.
template <class Predicate>
double walk(const Axis& r, double start, double direction, Predicate holds) {
  for (double here = start;;) {
    const double next = std::clamp(here + direction * r.step / 4, r.first, r.last());
    if (!holds(next)) return bisect(here, next, holds);
    if (next == here) return here;
    here = next;
  }
}

}  // namespace

double FluxLine::reach(double level, Side side) const {
  return walk(r, deepest, outwards(side), [&](double radius) {
    const auto [value, slope] = psi_n.at(radius);
    return value < level && (value < 1 || slope * outwards(side) > 0);
  });
}

// B = (-dpsi/dZ, F, dpsi/dR) / R up to one sign, on which writers differ. The current settles it:
// along +phi, it gives B_Z < 0 outboard.
Field Chord::field(double r) const {
  const double held = std::clamp(r, known_from, known_to);
  const double psi_n = r > inner && r < outer ? flux.psi_n.at(r).value : 1;
  return {.r = flux_range * flux.psi_n_by_z.at(held).value / held,
          .phi = f.at(psi_n) / r,
          .z = -flux_range * flux.psi_n.at(held).slope / held};
}

double Chord::psi_n(double r) const {
  const double held = std::clamp(r, known_from, known_to);
  const auto [value, slope] = flux.psi_n.at(held);
  return value + slope * (r - held);
}

Equilibrium::Equilibrium(EquilibriumData file, std::string name, Unchecked)
    : file_(std::move(file)), name_(std::move(name)) {
  for (const double value : file_.psi) is_known_.push_back(!std::isnan(value));
  fixed_boundary_ = mark_fixed_boundary(file_);
  continue_psi(file_);
  const double range = file_.psi_boundary - file_.psi_axis;
  flux_range_ = std::copysign(range, file_.current);
  for (std::size_t i = 0; i < file_.r.count; ++i) {
    std::vector<double> column(file_.z.count);
    for (std::size_t j = 0; j < column.size(); ++j) {
      column[j] = (file_.psi[j * file_.r.count + i] - file_.psi_axis) / range;
    }
    columns_.emplace_back(file_.z, std::move(column));
  }

  trace_valley();
  check_well();
}

Equilibrium::Equilibrium(EquilibriumData file, std::string name)
    : Equilibrium(std::move(file), std::move(name), Unchecked{}) {
  check_known_inside();
  check_boundary();
  check_not_transposed();
  check_axis();
  check_toroidal_field();
  settle_unit();
}

FluxLine Equilibrium::line(double z, double near_r) const {
  std::vector<double> values;
  std::vector<double> slopes;
  for (const Spline& column : columns_) {
    const auto [value, slope] = column.at(z);
    values.push_back(value);
    slopes.push_back(slope);
  }
  FluxLine flux{file_.r, {file_.r, std::move(values)}, {file_.r, std::move(slopes)}};
  const double downhill = flux.psi_n.at(near_r).slope > 0 ? -1 : 1;
  flux.deepest = walk(file_.r, near_r, downhill,
                      [&](double r) { return flux.psi_n.at(r).slope * downhill < 0; });
  return flux;
}

// psi_n is below 1 also beyond an X-point and near coils. The plasma is where its valley still
// rises on the way up or down from the axis.
void Equilibrium::trace_valley() {
  const double step = (file_.z.last() - file_.z.first) / 400;
  for (const double direction : {-1.0, 1.0}) {
    Valley here{axis_z(), axis_r()};
    const auto in_plasma = [&](double z) {
      const FluxLine flux = line(z, here.r);
      const double psi_n = flux.psi_n.at(flux.deepest).value;
      const bool rising = flux.psi_n_by_z.at(flux.deepest).value * direction > 0;
      const bool inside = file_.z.covers(z) && psi_n < 1 && (rising || psi_n < 0.5);
      if (inside) here = {z, flux.deepest};
      return inside;
    };
    while (in_plasma(here.z + direction * step)) valley_.push_back(here);
    valley_.push_back({bisect(here.z, here.z + direction * step, in_plasma), here.r});
  }
  std::ranges::sort(valley_, {}, &Valley::z);
}

// The poloidal field's circulation round the polygon of the chords' ends, over mu0.
double Equilibrium::enclosed_current() const {
  double circulation = 0;
  for (const Side side : {Side::inboard, Side::outboard}) {
    Valley before = valley_.front();
    for (const Valley& valley : valley_) {
      const FluxLine flux = line(valley.z, valley.r);
      const double r = std::max(flux.reach(1, side), file_.r.step);
      circulation += outwards(side) / r *
                     (flux.psi_n.at(r).slope * (valley.z - before.z) -
                      flux.psi_n_by_z.at(r).value * (r - before.r));
      before = {valley.z, r};
    }
  }
  return std::abs(flux_range_) * circulation * vacuum_permittivity * speed_of_light *
         speed_of_light;
}

double Equilibrium::known_up_to(double z, double start, Side side) const {
  if (fixed_boundary_) return start;
  const auto nearest = [](const Axis& axis, double place) {
    return static_cast<std::size_t>(std::lround((place - axis.first) / axis.step));
  };
  return walk(file_.r, start, outwards(side), [&](double r) {
    return is_known_[nearest(file_.z, z) * file_.r.count + nearest(file_.r, r)];
  });
}

std::optional<double> Equilibrium::wall_r(double z, Side side) const {
  const double deepest = chord(z).flux.deepest;
  std::optional<double> nearest;
  for (const Outline& outline : file_.wall) {
    for (std::size_t k = 0; k < outline.size(); ++k) {
      const Point& a = outline[k];
      const Point& b = outline[(k + 1) % outline.size()];
      if ((a.z <= z) == (b.z <= z) || a.r <= 0 || b.r <= 0) continue;
      const double r = std::lerp(a.r, b.r, (z - a.z) / (b.z - a.z));
      if (outwards(side) * (r - deepest) > 0 && (!nearest || outwards(side) * (r - *nearest) < 0))
        nearest = r;
    }
  }
  return nearest;
}

std::vector<double> Equilibrium::outermost_r(const std::vector<double>& psi_n) const {
  std::vector<double> radii(psi_n.size(), axis_r());
  for (const Valley& valley : valley_) {
    const FluxLine flux = line(valley.z, valley.r);
    for (std::size_t k = 0; k < psi_n.size(); ++k)
      radii[k] = std::max(radii[k], flux.reach(psi_n[k], Side::outboard));
  }
  return radii;
}

// The integral of F / R, strip by strip.
std::vector<double> Equilibrium::toroidal_flux(const std::vector<double>& psi_n) const {
  constexpr int pieces = 16;
  const Table f("F", file_.surfaces, file_.f);
  std::vector<double> fluxes(psi_n.size());
  for (std::size_t row = 1; row + 1 < valley_.size(); ++row) {
    const FluxLine flux = line(valley_[row].z, valley_[row].r);
    const double height = (valley_[row + 1].z - valley_[row - 1].z) / 2;
    for (std::size_t k = 0; k < psi_n.size(); ++k) {
      if (flux.psi_n.at(flux.deepest).value >= psi_n[k]) continue;
      const double inner = std::max(flux.reach(psi_n[k], Side::inboard), file_.r.step);
      const double step = std::log(flux.reach(psi_n[k], Side::outboard) / inner) / pieces;
      for (int piece = 0; piece < pieces; ++piece)
        fluxes[k] +=
            height * step * f.at(flux.psi_n.at(inner * std::exp((piece + 0.5) * step)).value);
    }
  }
  return fluxes;
}

Chord Equilibrium::chord(double z) const {
  if (!(z > valley_.front().z && z < valley_.back().z)) {
    throw InputError("--antenna-z", fmt::format("the line at Z = {:g} m misses the plasma, which "
                                                "spans Z = {:.3f} to {:.3f} m",
                                                z, valley_.front().z, valley_.back().z));
  }
  FluxLine flux = line(z, std::ranges::lower_bound(valley_, z, {}, &Valley::z)->r);
  const double inner = flux.reach(1, Side::inboard);
  const double outer = flux.reach(1, Side::outboard);
  return {.flux = std::move(flux),
          .inner = inner,
          .outer = outer,
          .known_from = known_up_to(z, inner, Side::inboard),
          .known_to = known_up_to(z, outer, Side::outboard),
          .f = Table("F", file_.surfaces, file_.f),
          .flux_range = flux_range_};
}

}  // namespace yeecho::importing
