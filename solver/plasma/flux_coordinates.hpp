#pragma once

#include "solver/plasma/profile.hpp"

namespace yeecho {

/// Where points lie among the flux surfaces. On the line of sight these are x and 0.
struct FluxCoordinates {
  std::vector<double> radial;    ///< The x at which a point's surface crosses the line of sight.
  std::vector<double> poloidal;  ///< The distance from there along the surface, with the sign of y.
};

/// Follows the contours of `psi_n` between x = 0 and `depth`. A point's coordinates do not depend
/// on the other points. Throws InputError where `psi_n` is not finite.
FluxCoordinates flux_coordinates(const Profile& psi_n, double depth, std::span<const double> x,
                                 std::span<const double> y);

}  // namespace yeecho
