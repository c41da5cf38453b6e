#pragma once
// The refractive index of a relativistic Maxwellian, for a wave that crosses the field.

#include "solver/core/matrix2.hpp"
#include "solver/experiment/experiment.hpp"

namespace yeecho {

struct HotIndex {
  Complex squared;  ///< N². Absorption makes its imaginary part positive in front of a cutoff.
  /// N² over that of the dielectric tensor at N = 0. Both vanish at a cutoff.
  Complex permeability = 1;
};

/// X = wp²/w² and Y = wc/w have the rest mass, and theta = Te/(m c²) is above 0.
HotIndex hot_index(Mode mode, double x, double y, double theta);

/// The wave equation (stiffness E')' + k² permittivity E = 0. The matrices' first field is i Ex,
/// and their second is the mode's transverse field.
struct HotMedium {
  Matrix2 permittivity;
  Matrix2 stiffness;
};

/// Without a Larmor radius, for this N².
inline HotMedium plain_medium(Complex squared) { return {{1, 0, 0, squared}, {0, 0, 0, 1}}; }

/// It is of first order in the square of the Larmor radius, which gives the X mode its Bernstein
/// wave. The higher orders count as they do for the mode itself.
HotMedium hot_medium(Mode mode, double x, double y, double theta);

}  // namespace yeecho
