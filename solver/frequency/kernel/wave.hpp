#pragma once
// What the kernel reads and writes. All of it is in the antenna's frame.
//
// The unknowns are the transverse fields e = (Ez, Ey) and g = c (-By, Bz). In vacuum at normal
// incidence, a wave that goes in has g = e, and one that comes out has g = -e. So any state that
// the far end allows can be written as e = (1 + R) a and g = (1 - R) a, with a reflection R.

#include "solver/core/lanes.hpp"
#include "solver/core/matrix2.hpp"

namespace yeecho::frequency {

template <class Real>
using MatrixOf = Matrix2Of<lanes::Complex<Real>>;

/// The static plasma at one point of a mesh, in SI units.
struct MeshPoint {
  double x;
  double wp_squared_per_density;
  double wc[3];
  double nu;
};

/// An interval of a mesh has this many spaces between evenly spaced points. A coarse solution
/// crosses it in one step, and a fine one in two. Each step reads its two ends and its middle.
inline constexpr int points_per_interval = 4;

/// How many points lie between the end of a step and its middle.
enum class Stride { fine = 1, coarse = 2 };

/// Which equations the kernel solves.
enum class Model { o_mode, x_mode, both_modes, tilted };

template <class Real>
struct PlaneWaveOf {
  lanes::Complex<Real> omega;  ///< A positive imaginary part damps each echo by its delay.
  Real nz;                     ///< The transverse refractive index, which a slab conserves.
  Real ny;
  MatrixOf<Real> far_reflection;  ///< R at the last point.
};

template <class Real>
struct OutcomeOf {
  MatrixOf<Real> reflection;  ///< R at the first point.
  MatrixOf<Real> through;     ///< It takes `a` at the first point to `a` at the last.
};

using PlaneWave = PlaneWaveOf<double>;
using Outcome = OutcomeOf<double>;

}  // namespace yeecho::frequency
