#pragma once

#include <cmath>
#include <numbers>

namespace yeecho {

inline constexpr double pi = std::numbers::pi;

// CODATA 2018, in SI units.
inline constexpr double speed_of_light = 299792458.0;
inline constexpr double elementary_charge = 1.602176634e-19;
inline constexpr double electron_mass = 9.1093837015e-31;
inline constexpr double vacuum_permittivity = 8.8541878128e-12;

/// The mass that a wave sees in a hot plasma: m sqrt(1 + 5 Te / (m c²)).
inline double effective_mass(double temperature_ev) {
  constexpr double rest_energy_ev =
      electron_mass * speed_of_light * speed_of_light / elementary_charge;
  return electron_mass * std::sqrt(1 + temperature_ev * (5 / rest_energy_ev));
}

/// wp² = n e² / (eps0 m), in (rad/s)².
inline double plasma_frequency_squared(double density, double mass = electron_mass) {
  return density * (elementary_charge * elementary_charge / vacuum_permittivity) / mass;
}

/// wc = e B / m in rad/s, with the sign of B.
inline double cyclotron_frequency(double field, double mass = electron_mass) {
  return elementary_charge * field / mass;
}

/// The density that reflects an O-mode wave of this frequency in Hz.
inline double cutoff_density(double frequency, double mass = electron_mass) {
  return 4 * pi * pi * frequency * frequency / plasma_frequency_squared(1, mass);
}

}  // namespace yeecho
