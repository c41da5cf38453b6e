#pragma once

#include <span>

#include "solver/signal/resampler.hpp"
#include "solver/signal/signals.hpp"

namespace yeecho {

/// Keeps a pulse's outgoing field at the times k / rate.
class EchoRecorder {
 public:
  /// The pulse must outlive it.
  EchoRecorder(const PulseShape& pulse, const Clock& clock, double rate);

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
