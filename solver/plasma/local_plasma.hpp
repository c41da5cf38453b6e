#pragma once
// The frequencies that describe the plasma at one place. Every solver takes them from here.

#include <array>
#include <cmath>

#include "solver/core/constants.hpp"

namespace yeecho {

/// In rad/s, with the mass m of the hot electrons.
struct LocalPlasma {
  double wp_squared = 0;       ///< n e² / (eps0 m)
  std::array<double, 3> wc{};  ///< e B / m, with e > 0
  double nu = 0;               ///< The collision rate.

  /// The parts of wc² along the line of sight and across it.
  [[nodiscard]] double wc_along_squared() const { return wc[0] * wc[0]; }
  [[nodiscard]] double wc_across_squared() const { return wc[1] * wc[1] + wc[2] * wc[2]; }
  [[nodiscard]] double wc_size() const {
    return std::sqrt(wc_along_squared() + wc_across_squared());
  }
};

/// In SI units. The mass is in units of the rest mass.
inline LocalPlasma local_plasma(double density, const std::array<double, 3>& field = {},
                                double mass = 1, double collision_rate = 0) {
  // The division is most of the work, and a cold plasma does not need it.
  constexpr double at_rest = elementary_charge / electron_mass;
  const double per_tesla = mass == 1 ? at_rest : at_rest / mass;
  return {density * per_tesla * (elementary_charge / vacuum_permittivity),
          {per_tesla * field[0], per_tesla * field[1], per_tesla * field[2]},
          collision_rate};
}

/// The density of a cold plasma that reflects an O-mode wave of this frequency in Hz.
inline double cutoff_density(double frequency) {
  return 4 * pi * pi * frequency * frequency / local_plasma(1).wp_squared;
}

}  // namespace yeecho
