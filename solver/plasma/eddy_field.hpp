#pragma once

#include <array>
#include <map>

#include "solver/plasma/turbulence_field.hpp"

namespace yeecho {

/// A Gaussian random function of the flux coordinates r and s, and of t, with unit variance and the
/// correlation exp(-dr²/Lr² - ds²/Ls² - dt²/tau²) in the frame of the flow.
///
/// It is a sum of Gaussian eddies with random heights, on an endless lattice of half a correlation
/// length. Each row of that lattice slides along s with the flow at its own r. The rows are
/// independent, so no shear changes the statistics as time goes on.
class EddyField {
 public:
  /// The turbulence has a poloidal part, and must outlive the field.
  explicit EddyField(const Turbulence& turbulence) : turbulence_(&turbulence) {}

  /// An empty `s` is 0. Throws RunError if the points span too many correlation lengths.
  std::vector<double> at(std::span<const double> r, std::span<const double> s, double time);

 private:
  /// Heights of eddies, by time slice, row and block along the row.
  using Noise = std::map<std::array<std::int64_t, 3>, std::vector<double>>;

  /// The heights of `count` eddies of a row. What it uses moves from `noise_` to `used`.
  std::vector<double> heights(std::int64_t row, std::int64_t first, std::size_t count,
                              std::span<const TimeSlice> slices, Noise& used);

  const Turbulence* turbulence_;
  Noise noise_;  ///< What the last call used.
};

}  // namespace yeecho
