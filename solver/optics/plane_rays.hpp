#pragma once
// Rays in the plane across a static field. There the refractive index of a mode is the same in
// every direction. These rays are traced on a lattice, which is quick and good enough to plan by.

#include "solver/optics/rays.hpp"

namespace yeecho {

/// A ray that gets to this N² is taken to end in a resonance.
inline constexpr double resonant_index_squared = 4;

struct PlaneIndex {
  double squared = 1;   ///< N²
  double slowness = 1;  ///< N c over the group velocity.
};

/// From X = wp²/w², and Y² = wc²/w² for the X mode or 0 for the O mode.
inline PlaneIndex plane_index(double x, double y_squared) {
  if (x == 0 || y_squared == 0) return {1 - x, 1};
  const double gap = 1 - x - y_squared;
  return {1 - x * (1 - x) / gap, 1 + x * y_squared / (gap * gap)};
}

/// The points of a lattice, as [x][y]. Beyond the experiment's box they take its edge.
struct Points {
  Points(const Experiment& experiment, std::span<const double> x_nodes,
         std::span<const double> y_nodes);

  std::vector<double> x;
  std::vector<double> y;
};

/// One frequency's N² on evenly spaced nodes, as [x][y].
struct IndexMap {
  /// From wp² and wc² on the nodes.
  IndexMap(Mode mode, double frequency, std::span<const double> x_nodes,
           std::span<const double> y_nodes, std::span<const float> wp_squared,
           std::span<const float> wc_squared);

  [[nodiscard]] double at(std::size_t i, std::size_t j) const {
    return index_squared[i * y.size() + j];
  }

  std::span<const double> x;
  std::span<const double> y;
  std::vector<float> index_squared;  ///< It is held to a few, at a resonance and behind a cutoff.
  std::vector<float> slowness;       ///< N c over the group velocity.
};

/// A straight ray in vacuum.
struct RayStart {
  double x = 0;
  double y = 0;
  double angle = 0;  ///< From +x towards +y.
};

/// A ray, until it leaves the map.
struct PlaneRay {
  RayEnd end = RayEnd::none;  ///< What ends its way in.
  /// Its deepest point in x, or the last one in the plasma if it goes through.
  double x = 0;
  double y = 0;
  double index = 1;  ///< N there.
  double delay = 0;  ///< From its launch to there and back.
  /// Over the launch and all of its way through the plasma.
  double lowest_y = 0;
  double highest_y = 0;
  double highest_index = 1;
  double mean_index = 1;  ///< Over the time of its way in.
};

/// Where N² is within `faint` of 1, there is no plasma to speak of.
PlaneRay trace(const IndexMap& map, FarEnd far_end, const RayStart& launch, double faint);

}  // namespace yeecho
