#pragma once
// The vacuum wavenumber, and the X and Y of the Appleton-Hartree formula.

#include "solver/core/constants.hpp"

namespace yeecho::tests {

inline double wavenumber(double frequency) { return 2 * pi * frequency / speed_of_light; }
inline double x_of(double density, double frequency) { return density / cutoff_density(frequency); }
inline double y_of(double field, double frequency) {
  return elementary_charge * field / electron_mass / (2 * pi * frequency);
}

}  // namespace yeecho::tests
