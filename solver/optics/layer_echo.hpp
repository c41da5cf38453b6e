#pragma once
// A thin absorbing layer also reflects, which no ray shows.

#include "solver/optics/hot_ray.hpp"

namespace yeecho {

/// Its value is what must be added to the fluid's echo after that has taken its ray's factor.
struct LayerEcho : Sloped {
  double frequency = 0;
  double loss = 0;  ///< Of the whole echo, in dB. Without a cutoff it is the ray's.
};

/// Whether the layer on this ray may add a hundredth to the echo.
bool may_reflect(const HotRay& ray);

/// It is zero unless the layer may reflect. `applied` is the hot phase that the fluid's echo takes,
/// which may be interpolated between rays.
LayerEcho layer_echo(const HotLine& line, double frequency, const Sloped& applied);

}  // namespace yeecho
