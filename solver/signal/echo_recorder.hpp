#pragma once

#include <span>

#include "solver/signal/resampler.hpp"
#include "solver/signal/signals.hpp"

namespace yeecho {

/// A pulse as it looks in samples that are each the mean over about one sample's steps. Rounding
/// and the upper-hybrid filter leave noise up to the grid's highest frequency. Samples of single
/// moments would alias all of that into the band, where a late noise spoils the group delay.
class AveragedPulse : public PulseShape {
 public:
  /// The pulse must outlive it.
  AveragedPulse(const PulseShape& pulse, double dt, double rate)
      : pulse_(pulse), dt_(dt), width_(static_cast<int>(0.5 / (rate * dt)) * 2 + 1) {}

  /// The odd number of steps in a mean.
  [[nodiscard]] int width() const { return width_; }

  [[nodiscard]] Band band() const override { return pulse_.band(); }
  [[nodiscard]] double half_length() const override { return pulse_.half_length(); }
  [[nodiscard]] double field(double time) const override { return pulse_.field(time); }
  [[nodiscard]] double spectrum(double frequency) const override;

 private:
  const PulseShape& pulse_;
  double dt_;
  int width_;
};

/// Keeps a pulse's outgoing field at the times k / rate.
class EchoRecorder {
 public:
  /// The pulse must outlive it. Each sample is the mean over `width` steps.
  EchoRecorder(const PulseShape& pulse, const Clock& clock, double rate, int width = 1);

  /// Takes the outgoing field after each of the next steps. `cross` is empty if there is none.
  void take(std::span<const double> co, std::span<const double> cross);

  /// Without `time` and `launched`.
  [[nodiscard]] const Echo& so_far() const { return echo_; }
  [[nodiscard]] std::int64_t steps_for(std::size_t samples) const;
  /// The samples that are complete after `steps` steps.
  [[nodiscard]] Echo echo(std::int64_t steps) const;

 private:
  const PulseShape& shape_;
  double rate_;
  std::int64_t first_;
  Resampler co_;
  Resampler cross_;
  Echo echo_;
};

}  // namespace yeecho
