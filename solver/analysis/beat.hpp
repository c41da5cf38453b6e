#pragma once
// What the beat of a chirp with its echo says about the plasma.

#include <vector>

#include "solver/analysis/ridge.hpp"
#include "solver/signal/signals.hpp"

namespace yeecho {

/// A chirp's record: one channel of three samples or more.
class Beat {
 public:
  /// `reception` must outlive the beat.
  explicit Beat(const Reception& reception);

  /// The reflection at 201 rising frequencies over those launched. It is NaN where no echo arrived
  /// within the record, and its phase is known only up to a multiple of 2 pi. An echo that is far
  /// below the amplitude `full_echo` counts as none.
  [[nodiscard]] Reflection reflection(double full_echo = 1) const;

  /// Over the frequencies of `reflection()`, each the one then arriving, and delays from 0 to
  /// `longest_delay`, as far as the sample rate allows.
  [[nodiscard]] Spectrogram spectrogram(double longest_delay) const;

 private:
  const Channel& channel_;
  double interval_;  ///< Between samples.
  double rate_;      ///< Of the chirp in Hz/s, negative if it falls.
  std::vector<double> frequencies_;
};

}  // namespace yeecho
