#include "solver/optics/hot_line.hpp"

#include <algorithm>

#include "solver/optics/plane_rays.hpp"

namespace yeecho {
namespace {

/// The index is that across the field. It is used up to 30 degrees from there.
constexpr double most_along = 0.5;
/// Below this X = wp²/w², it does not matter whether the hot index holds,
constexpr double thin_x = 1e-3;
/// and below this one it equals the fluid's.
constexpr double empty_x = 1e-9;
/// An evanescent layer of fewer nepers passes most of the power.
constexpr double least_barrier = 0.35;
constexpr int highest_harmonic = 4;

bool is_hot(const HotLine::Point& point, double x) {
  return point.theta > 1e-12 && x >= empty_x && point.along <= most_along;
}

}  // namespace

HotLine::HotLine(const PlasmaSamples& plasma, Mode mode, bool has_wall, Direction direction)
    : points_(plasma.x.size()),
      mode_(mode),
      has_wall_(has_wall),
      tilt_squared_(direction.ny * direction.ny + direction.nz * direction.nz),
      spacing_(plasma.spacing()) {
  const auto& [bx, by, bz] = plasma.magnetic_field;
  for (std::size_t i = 0; i < points_.size(); ++i) {
    const LocalPlasma cold = local_plasma(plasma.density[i], {bx[i], by[i], bz[i]});
    const double wc = cold.wc_size();
    const double along =
        std::abs(cold.wc[0]) + std::abs(direction.ny * cold.wc[1] + direction.nz * cold.wc[2]);
    points_[i] = {cold.wp_squared, wc, plasma.temperature[i] / rest_energy_ev, plasma.mass_at(i),
                  wc == 0 ? 0 : along / wc};
  }
}

HotLine::Point HotLine::at(double x) const {
  const double place = std::clamp(x / spacing_, 0.0, static_cast<double>(points_.size() - 1));
  const std::size_t i = std::min(static_cast<std::size_t>(place), points_.size() - 2);
  const auto between = [&](double Point::* part) {
    return points_[i].*part +
           (place - static_cast<double>(i)) * (points_[i + 1].*part - points_[i].*part);
  };
  return {between(&Point::wp_squared), between(&Point::wc), between(&Point::theta),
          between(&Point::mass), between(&Point::along)};
}

double HotLine::fluid(const Point& point, double omega) const {
  const double scale = 1 / (omega * point.mass);
  const double y = mode_ == Mode::x ? point.wc * scale : 0;
  return plane_index(point.wp_squared * point.mass * scale * scale, y * y).squared - tilt_squared_;
}

HotIndex HotLine::hot(const Point& point, double omega) const {
  const double x = point.wp_squared / (omega * omega);
  if (!is_hot(point, x)) return {fluid(point, omega)};
  const HotIndex index = hot_index(mode_, x, point.wc / omega, point.theta);
  if (!std::isfinite(norm(index.squared) + norm(index.permeability))) return {fluid(point, omega)};
  return {index.squared - tilt_squared_, index.permeability};
}

HotMedium HotLine::medium(const Point& point, double omega) const {
  const double x = point.wp_squared / (omega * omega);
  if (!is_hot(point, x)) return plain_medium(fluid(point, omega));
  const auto [permittivity, stiffness] = hot_medium(mode_, x, point.wc / omega, point.theta);
  if (!std::isfinite(norm(determinant(permittivity + stiffness))))
    return plain_medium(fluid(point, omega));
  return {permittivity - tilt_squared_ * stiffness, stiffness};
}

/// The first node behind a cutoff. Without one, it is the last node or that of the lowest index.
std::size_t HotLine::cutoff_node(double omega) const {
  const double step = omega / speed_of_light * spacing_;
  std::size_t lowest = 0;
  double least = HUGE_VAL;
  std::size_t barrier = 0;
  double depth = 0;
  for (std::size_t i = 0; i < points_.size(); ++i) {
    const double squared = fluid(points_[i], omega);
    if (squared > 0) {
      depth = 0;
      barrier = i + 1;
      if (squared > least) continue;
      least = squared;
      lowest = i;
      continue;
    }
    // Next to a resonance N² has no bound, but its integral has.
    depth += step * std::sqrt(std::min(-squared, 1.0));
    if (depth > least_barrier && i > barrier) break;
  }
  return barrier < points_.size() ? barrier : has_wall_ ? points_.size() - 1 : lowest;
}

HotLine::Course HotLine::course(double omega) const {
  const std::size_t last = cutoff_node(omega);
  Course course{.end = spacing_ * static_cast<double>(last)};
  if (last > 0 && fluid(points_[last], omega) <= 0) {
    course.slope = (fluid(points_[last], omega) - fluid(points_[last - 1], omega)) / spacing_;
    double near = course.end - spacing_;
    for (int halving = 0; halving < 32; ++halving) {
      const double middle = (near + course.end) / 2;
      (fluid(at(middle), omega) > 0 ? near : course.end) = middle;
    }
  }
  // The fluid has a resonance next to the X mode's fundamental, so that layer is left out.
  const auto is_above = [&](const Point& point) {
    return point.wc > omega * (1 + 5 * point.theta);
  };
  double margin = -1;
  for (std::size_t i = 1; i <= last; ++i) {
    const Point& point = points_[i];
    const double x = point.wp_squared / (omega * omega);
    const bool matters = x > thin_x && point.theta > 0;
    if (matters && point.along > most_along) course.is_known = false;
    if (mode_ == Mode::o) continue;
    if (is_above(point) != is_above(points_[i - 1]) &&
        spacing_ * static_cast<double>(i - 1) < course.end) {
      if (matters) return {course.end, course.end, course.slope, false};
      margin = 20 * point.theta + 10 * x + std::abs(point.wc - points_[i - 1].wc) / omega;
    }
    if (std::abs(point.wc / omega - 1) <= margin)
      course.from = std::min(spacing_ * static_cast<double>(i + 1), course.end);
  }
  return course;
}

std::vector<HotLine::Harmonic> HotLine::harmonics(double omega, double end) const {
  std::vector<Harmonic> layers;
  const auto count = std::min(static_cast<std::size_t>(end / spacing_) + 2, points_.size());
  for (int n = 1; n <= highest_harmonic; ++n) {
    const double resonant = omega / n;
    for (std::size_t i = 1; i < count; ++i) {
      const double before = points_[i - 1].wc - resonant;
      const double after = points_[i].wc - resonant;
      if ((before > 0) == (after > 0)) continue;
      const double x = spacing_ * (static_cast<double>(i) - after / (after - before));
      const Point point = at(x);
      if (point.theta > 1e-12 && point.wp_squared > empty_x * omega * omega)
        layers.push_back({x, point.theta * resonant * spacing_ / std::abs(after - before)});
    }
  }
  return layers;
}

}  // namespace yeecho
