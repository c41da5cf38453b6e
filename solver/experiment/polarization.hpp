#pragma once
// The polarization that the source launches, and the modes that it excites.

#include <cmath>

#include <tuple>
#include <utility>

#include "solver/core/warning.hpp"
#include "solver/experiment/equations.hpp"
#include "solver/experiment/experiment.hpp"

namespace yeecho {

/// The user's axes, rotated about x until z is the launched polarization.
class AntennaFrame {
 public:
  explicit AntennaFrame(double angle)
      : sin_(exact(std::sin(angle))), cos_(exact(std::cos(angle))) {}

  /// Each takes and gives (y, z).
  [[nodiscard]] std::pair<double, double> from_user(double y, double z) const {
    return {cos_ * y - sin_ * z, sin_ * y + cos_ * z};
  }
  [[nodiscard]] std::pair<double, double> to_user(double y, double z) const {
    return {cos_ * y + sin_ * z, cos_ * z - sin_ * y};
  }

  [[nodiscard]] LocalPlasma from_user(LocalPlasma plasma) const {
    std::tie(plasma.wc[1], plasma.wc[2]) = from_user(plasma.wc[1], plasma.wc[2]);
    return plasma;
  }

 private:
  /// A right angle leaves nothing in the other component.
  static double exact(double value) { return std::abs(value) < 1e-15 ? 0 : value; }

  double sin_;
  double cos_;
};

/// The launched E is along (0, sin angle, cos angle).
Equations equations_for(const PlasmaSamples& plasma, double angle);

struct Polarization {
  double angle = 0;     ///< E is along (0, sin angle, cos angle).
  Mode mode = Mode::o;  ///< The mode that carries most of the power.
  bool is_pure = true;  ///< Whether that is nearly all of it.
  Warnings warnings;
};

Polarization polarization_of(const Experiment& experiment, const PlasmaSamples& plasma);

/// The cutoff that the source's main mode is meant for, by the field that defines the modes. An X
/// mode below the cyclotron frequency there meets its left-hand one.
Cutoff cutoff_launched(const Experiment& experiment);

}  // namespace yeecho
