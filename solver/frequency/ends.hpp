#pragma once
// The two ends of the slab: the antenna in vacuum, and what lies behind the last point.

#include "solver/experiment/experiment.hpp"
#include "solver/frequency/backend.hpp"

namespace yeecho::frequency {

/// A transverse field in the antenna's frame.
struct Transverse {
  Complex z;
  Complex y;
};

inline Transverse operator*(const Matrix2& map, const Transverse& v) {
  return {map.zz * v.z + map.zy * v.y, map.yz * v.z + map.yy * v.y};
}

Matrix2 to_matrix(const MatrixOf<double>& matrix);

/// A wave of the complex angular frequency `omega`, with what the far end of the slab reflects of
/// it. `direction` is in the antenna's frame.
PlaneWave plane_wave(const Slab& slab, double last_density, FarEnd far_end, Complex omega,
                     const Direction& direction);

/// What becomes of a plane wave of amplitude 1 that is launched with its E along z, as far as a
/// tilt allows (Ludwig's third definition).
struct Scattered {
  Transverse entering;  ///< The kernel's `a` at x = 0.
  Transverse echo;      ///< A Jones vector, in the mirror image of the launch's basis.
  Transverse through;   ///< The Jones vector at the far end, if there is vacuum behind it.
  double transmitted_power = 0;
};

Scattered scattered(const PlaneWave& wave, const Outcome& outcome);

}  // namespace yeecho::frequency
