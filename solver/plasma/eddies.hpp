#pragma once

#include <array>
#include <map>

#include "solver/plasma/turbulence_field.hpp"

namespace yeecho {

/// A Gaussian random function of r, s and t, with unit variance. In the frame of the flow, its
/// correlation is exp(-dr²/Lr² - ds²/Ls² - dt²/tau²) cos(k0 ds).
///
/// It is a sum of Gaussian eddies with random heights, on an endless lattice of half a correlation
/// length. Each row of that lattice slides along s with the flow at its own r. The rows are
/// independent, so no shear changes the statistics as time goes on.
class Eddies {
 public:
  /// Their lengths are `size` times those of the turbulence, which has a poloidal part and must
  /// outlive them. Each `number` gives other eddies.
  Eddies(const Turbulence& turbulence, double size, std::uint64_t number);

  /// An empty `s` is 0. Throws RunError if the points span too many correlation lengths.
  std::vector<double> at(std::span<const double> r, std::span<const double> s, double time);

 private:
  struct Window;
  /// The random numbers of one time slice of a row, for the eddies from `first` on.
  struct Stretch {
    std::int64_t first = 0;
    std::vector<double> values = {};
  };
  /// By the row, the part of the heights and the time slice.
  using Noise = std::map<std::array<std::int64_t, 3>, Stretch>;

  /// The real or the imaginary part of the heights of `count` eddies of a row. What it uses moves
  /// from `noise_` to `used`.
  std::vector<double> heights(int part, std::int64_t row, std::int64_t first, std::size_t count,
                              std::span<const TimeSlice> slices, Noise& used);
  /// Each row of eddies, added up along s: the real part, and for k0 > 0 the imaginary part.
  std::vector<std::vector<double>> sum_rows(const Window& across, const Window& along, double time);
  /// `longer` is r or s, along which the points are cut in two.
  std::vector<double> in_halves(std::span<const double> r, std::span<const double> s, double time,
                                std::span<const double> longer);
  static std::vector<double> read_off(const std::vector<double>& rows, const Window& across,
                                      const Window& along, std::span<const double> r,
                                      std::span<const double> s);

  const Turbulence* turbulence_;
  double size_;
  std::uint64_t number_;
  Noise noise_;  ///< What the last call used.
};

}  // namespace yeecho
