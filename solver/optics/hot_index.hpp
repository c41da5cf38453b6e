#pragma once
// The refractive index of a relativistic Maxwellian, for a wave that crosses the field.

#include "solver/core/complex.hpp"
#include "solver/experiment/experiment.hpp"

namespace yeecho {

struct HotIndex {
  Complex squared;  ///< N². Absorption makes its imaginary part positive in front of a cutoff.
  /// N² over that of the dielectric tensor at N = 0. Both vanish at a cutoff.
  Complex permeability = 1;
};

/// X = wp²/w² and Y = wc/w have the rest mass, and theta = Te/(m c²) is above 0.
HotIndex hot_index(Mode mode, double x, double y, double theta);

}  // namespace yeecho
