#pragma once
// The wavenumbers that a turbulence holds.

#include "solver/plasma/fluctuation.hpp"

namespace yeecho {

/// Above this wavenumber across the flux surfaces, there is no power to speak of.
double highest_wavenumber(const Turbulence& turbulence);
/// The same along them.
double highest_poloidal_wavenumber(const Turbulence& turbulence);

/// Gaussian eddies whose lengths are `size` times the correlation lengths.
struct EddySize {
  double size;
  double variance;
};

/// What a turbulence with a poloidal part is made of. The variances add up to 1.
std::vector<EddySize> eddy_sizes(const Turbulence& turbulence);

/// The power of such a turbulence at a wavenumber along the flux surfaces and none across them, up
/// to a factor.
double poloidal_power(const Turbulence& turbulence, double wavenumber);

}  // namespace yeecho
