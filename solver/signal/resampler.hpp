#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "solver/experiment/waveform.hpp"

namespace yeecho {

/// Turns a signal given after each step into its values at the times k / rate, by Lagrange
/// interpolation through eight steps: good to 2e-4 at 8 steps a period, and to 1e-7 at 20.
class Resampler {
 public:
  static constexpr int reach = 4;  ///< The steps that it needs after those of a sample's mean.

  /// The first sample is k = `first`, at or after step 0. Each is the mean over the odd number
  /// `width` of steps around its time.
  Resampler(const Clock& clock, double rate, std::int64_t first, int width);

  /// Takes the next steps' values, and appends the samples that they complete.
  void take(std::span<const double> values, std::vector<double>& samples);

  /// The steps after which sample k is complete.
  [[nodiscard]] std::int64_t steps_for(std::int64_t k) const;

 private:
  [[nodiscard]] double position(std::int64_t k) const;

  double steps_per_sample_;
  std::int64_t lead_steps_;
  int width_;
  std::int64_t next_;
  std::int64_t steps_ = 0;
  std::vector<double> recent_;  ///< The last values, up to step `steps_`.
};

}  // namespace yeecho
