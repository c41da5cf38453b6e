#pragma once
// The ray along a beam's axis in two dimensions, accurate enough to show to a user.

#include "solver/optics/rays.hpp"

namespace yeecho {

/// The experiment without its fluctuations, at t = 0. A replayed total density is no fluctuation,
/// so its mean over the run stays.
Experiment without_fluctuations(const Experiment& experiment);

/// A ray is stored as this many points.
inline constexpr std::size_t ray_points = 128;

struct BeamRay {
  double frequency = 0;
  RayEnd end = RayEnd::none;  ///< It is `cutoff` if the plasma turns the ray back.
  /// Where it ends. A ray turns where its refractive index is lowest.
  double x = NAN;
  double y = NAN;
  double delay = NAN;  ///< From the antenna to there and back.
  /// These are NaN unless it turns. The first is twice the wavenumber there, and is positive if the
  /// ray goes towards +y.
  double k_perp = NAN;
  double gradient = NAN;  ///< The size of the gradient of N².
  double heading = NAN;   ///< The angle of the flux surface there, from +x towards +y.
  double density = NAN;
  Cutoff cutoff = Cutoff::o;
  std::vector<std::array<double, 2>> path = {};  ///< Until it leaves the grid.

  /// One coordinate of `count` points that are evenly spaced along the path.
  [[nodiscard]] std::vector<double> even_path(std::size_t coordinate, std::size_t count) const;
};

/// In an experiment without fluctuations. Throws InputError where the plasma is not valid.
BeamRay trace_beam(const Experiment& experiment, const Beam& beam, double frequency);

/// The two beams whose axes lie one standard deviation of the intensity from this one's: in place,
/// and in angle. `deviations` multiplies that.
std::array<Beam, 2> neighbours_of(const Beam& beam, double frequency, double deviations);

/// What a beam's weighting function takes, as standard deviations.
struct Resolution {
  double k_perp = NAN;
  double radial = NAN;
};

/// For the ray of the source's own beam.
Resolution resolution_of(const Experiment& experiment, const BeamRay& ray);

}  // namespace yeecho
