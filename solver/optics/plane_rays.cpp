#include "solver/optics/plane_rays.hpp"

#include <algorithm>
#include <cmath>

namespace yeecho {
namespace {

constexpr double most_slowness = 30;
/// A ray that is trapped is followed for this many times the map's width and height.
constexpr double most_crossings = 3;

/// The map between its nodes.
struct LocalIndex {
  double squared;
  double slope_x;
  double slope_y;
  double slowness;

  LocalIndex(const IndexMap& map, double x, double y) {
    const auto locate = [](std::span<const double> axis, double place) {
      const double cells = std::clamp((place - axis[0]) / (axis[1] - axis[0]), 0.0,
                                      static_cast<double>(axis.size() - 1));
      const std::size_t before = std::min(static_cast<std::size_t>(cells), axis.size() - 2);
      return std::pair(before, cells - static_cast<double>(before));
    };
    const auto [i, a] = locate(map.x, x);
    const auto [j, b] = locate(map.y, y);
    const double near = std::lerp(map.at(i, j), map.at(i, j + 1), b);
    const double far = std::lerp(map.at(i + 1, j), map.at(i + 1, j + 1), b);
    squared = std::lerp(near, far, a);
    slope_x = (far - near) / (map.x[1] - map.x[0]);
    slope_y =
        std::lerp(map.at(i, j + 1) - map.at(i, j), map.at(i + 1, j + 1) - map.at(i + 1, j), a) /
        (map.y[1] - map.y[0]);
    slowness = map.slowness[i * map.y.size() + j];
  }
};

}  // namespace

Points::Points(const Experiment& experiment, std::span<const double> x_nodes,
               std::span<const double> y_nodes) {
  const double half = experiment.height.value_or(HUGE_VAL) / 2;
  x.reserve(x_nodes.size() * y_nodes.size());
  y.reserve(x_nodes.size() * y_nodes.size());
  for (const double row : x_nodes) {
    x.insert(x.end(), y_nodes.size(), std::clamp(row, 0.0, experiment.length));
    for (const double column : y_nodes) y.push_back(std::clamp(column, -half, half));
  }
}

IndexMap::IndexMap(Mode mode, double frequency, std::span<const double> x_nodes,
                   std::span<const double> y_nodes, std::span<const float> wp_squared,
                   std::span<const float> wc_squared)
    : x(x_nodes), y(y_nodes), index_squared(wp_squared.size(), 1), slowness(wp_squared.size(), 1) {
  const double scale = std::pow(2 * pi * frequency, -2);
  for (std::size_t k = 0; k < wp_squared.size(); ++k) {
    const PlaneIndex index =
        plane_index(wp_squared[k] * scale, mode == Mode::o ? 0 : wc_squared[k] * scale);
    // In this order of the arguments, a NaN gives the bound.
    index_squared[k] = static_cast<float>(
        std::min(resonant_index_squared, std::max(-resonant_index_squared, index.squared)));
    slowness[k] = static_cast<float>(std::min(most_slowness, index.slowness));
  }
}

// With N the vector of the index, dr/ds = N and dN/ds = grad(N²)/2.
PlaneRay trace(const IndexMap& map, FarEnd far_end, const RayStart& launch, double faint) {
  const double step = (map.x[1] - map.x[0]) / 2;
  const double longest = most_crossings * (map.x.back() + map.y.back() - map.y.front());
  double x = launch.x, y = launch.y;
  double nx = std::cos(launch.angle), ny = std::sin(launch.angle);
  PlaneRay ray{.x = x, .y = y, .lowest_y = y, .highest_y = y};
  double path = 0;
  double phase = 0;
  for (bool is_inside = true; is_inside && path < longest;) {
    const LocalIndex next(map, x + step * nx, y + step * ny);
    const double slope = std::hypot(next.slope_x, next.slope_y);
    const bool meets_wall = far_end == FarEnd::wall && x + step * nx > map.x.back();
    if (meets_wall) {
      nx = -nx;
    } else if (next.squared < 0) {
      // A steep cutoff lies within one step, so it is a mirror.
      const double normal_x = slope > 0 ? next.slope_x / slope : -1;
      const double normal_y = slope > 0 ? next.slope_y / slope : 0;
      const double kick = 2 * std::abs(nx * normal_x + ny * normal_y) + step * slope / 2;
      nx += kick * normal_x;
      ny += kick * normal_y;
    } else {
      x += step * nx;
      y += step * ny;
      nx += step * next.slope_x / 2;
      ny += step * next.slope_y / 2;
      if (const double size = std::hypot(nx, ny); next.squared > 0.1 && size > 0) {
        nx *= std::sqrt(next.squared) / size;
        ny *= std::sqrt(next.squared) / size;
      }
    }
    path += step * next.slowness;
    phase += step * next.slowness * std::hypot(nx, ny);
    is_inside = x >= launch.x && x <= map.x.back() && y >= map.y.front() && y <= map.y.back();
    if (!meets_wall && std::abs(next.squared - 1) < faint) continue;

    ray.lowest_y = std::min(ray.lowest_y, y);
    ray.highest_y = std::max(ray.highest_y, y);
    ray.highest_index = std::max(ray.highest_index, std::sqrt(std::max(next.squared, 0.0)));
    if (ray.end != RayEnd::none) continue;
    ray.x = x;
    ray.y = y;
    ray.index = std::hypot(nx, ny);
    ray.delay = 2 * path / speed_of_light;
    ray.mean_index = phase / path;
    if (nx <= 0) ray.end = meets_wall ? RayEnd::wall : RayEnd::cutoff;
    if (next.squared > 0.99 * resonant_index_squared) {
      ray.end = RayEnd::resonance;
      break;
    }
  }
  return ray;
}

}  // namespace yeecho
