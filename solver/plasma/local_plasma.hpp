#pragma once
// The frequencies that describe the plasma at one place. Every solver takes them from here.

#include <array>
#include <cmath>

#include "solver/core/constants.hpp"

namespace yeecho {

inline constexpr double rest_energy_ev =
    electron_mass * speed_of_light * speed_of_light / elementary_charge;

/// The mass that a wave sees in a hot plasma, m sqrt(1 + 5 Te / (m c²)) (Mazzucato 1992).
inline double effective_mass(double temperature_ev) {
  return electron_mass * std::sqrt(1 + temperature_ev * (5 / rest_energy_ev));
}

/// In rad/s, with the effective mass m.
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

/// In SI units, with the temperature in eV.
inline LocalPlasma local_plasma(double density, double temperature = 0,
                                const std::array<double, 3>& field = {},
                                double collision_rate = 0) {
  // The root and the division are most of the work, and a cold plasma needs neither.
  const double per_tesla = temperature == 0 ? elementary_charge / electron_mass
                                            : elementary_charge / effective_mass(temperature);
  return {density * per_tesla * (elementary_charge / vacuum_permittivity),
          {per_tesla * field[0], per_tesla * field[1], per_tesla * field[2]},
          collision_rate};
}

/// The density that reflects an O-mode wave of this frequency in Hz.
inline double cutoff_density(double frequency, double temperature = 0) {
  return 4 * pi * pi * frequency * frequency / local_plasma(1, temperature).wp_squared;
}

}  // namespace yeecho
