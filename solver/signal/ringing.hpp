#pragma once
// The tail of a record that ends while the plasma still rings.
//
// Overlapping windows that add up to 1 cut the Fourier sum of one frequency into terms y[m].
// Ringing makes them a sum of a few damped exponentials, which linear prediction continues.

#include <optional>
#include <span>
#include <vector>

#include "solver/signal/linear_prediction.hpp"

namespace yeecho {

class RingingFit {
 public:
  /// For a record of `count` samples, which only rings from sample `from` on. Nothing if that is
  /// too short. The highest frequency has a `period` of so many samples.
  static std::optional<RingingFit> of_record(std::size_t count, double from, double period);

  /// For each w dt, the sums of signal[n] exp(i n w dt), and of n times that, over what `weight`
  /// leaves out and over all that comes after the record. Terms that are no larger than `noise` are
  /// not fitted.
  [[nodiscard]] std::vector<Tail> tails(std::span<const double> signal,
                                        std::span<const double> omega_dts, double noise) const;

  /// The sum of the windows that lie wholly in the record, at a sample.
  [[nodiscard]] double weight(std::size_t sample) const;

 private:
  RingingFit(std::size_t first, std::size_t hop) : first_(first), hop_(hop) {}

  std::size_t first_;  ///< The sample at which the first window begins.
  std::size_t hop_;    ///< From one window to the next. Each is three hops long.
};

}  // namespace yeecho
