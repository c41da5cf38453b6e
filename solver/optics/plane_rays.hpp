#pragma once
// Rays in the plane across a static field. There the refractive index of a mode is the same in
// every direction.

#include "solver/optics/rays.hpp"

namespace yeecho {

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
