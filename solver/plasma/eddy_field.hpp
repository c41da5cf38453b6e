#pragma once

#include "solver/plasma/eddies.hpp"

namespace yeecho {

/// A turbulence with a poloidal part, as a function of the flux coordinates r and s and of t. Its
/// variance is 1.
class EddyField {
 public:
  /// The turbulence must outlive the field.
  explicit EddyField(const Turbulence& turbulence);

  /// An empty `s` is 0. Throws RunError if the points span too many correlation lengths.
  std::vector<double> at(std::span<const double> r, std::span<const double> s, double time);

 private:
  struct Family {
    Eddies eddies;
    double variance;
  };

  const Turbulence* turbulence_;
  std::vector<Family> families_;  ///< One for a Gaussian spectrum, and several for a power law.
};

}  // namespace yeecho
