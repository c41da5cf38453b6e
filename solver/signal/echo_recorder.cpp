#include "solver/signal/echo_recorder.hpp"

#include <cmath>

#include "solver/core/constants.hpp"

namespace yeecho {

double AveragedPulse::spectrum(double frequency) const {
  const double angle = pi * frequency * dt_;
  return pulse_.spectrum(frequency) * std::sin(width_ * angle) / (width_ * std::sin(angle));
}

EchoRecorder::EchoRecorder(const PulseShape& pulse, const Clock& clock, double rate, int width)
    : shape_(pulse),
      rate_(rate),
      first_(static_cast<std::int64_t>(std::ceil(-shape_.half_length() * rate))),
      co_(clock, rate, first_, width),
      cross_(co_) {}

void EchoRecorder::take(std::span<const double> co, std::span<const double> cross) {
  co_.take(co, echo_.co);
  cross_.take(cross, echo_.cross);
  echo_.cross.resize(echo_.co.size());
}

std::int64_t EchoRecorder::steps_for(std::size_t samples) const {
  return co_.steps_for(first_ + static_cast<std::int64_t>(samples) - 1);
}

Echo EchoRecorder::echo(std::int64_t steps) const {
  Echo echo = echo_;
  std::size_t count = echo.co.size();
  while (count > 0 && steps_for(count) > steps) --count;
  echo.co.resize(count);
  echo.cross.resize(count);
  echo.time.resize(count);
  for (std::size_t k = 0; k < count; ++k)
    echo.time[k] = static_cast<double>(first_ + static_cast<std::int64_t>(k)) / rate_;
  echo.launched.resize(count);
  const double end = shape_.half_length();
  for (std::size_t k = 0; k < count && echo.time[k] < end; ++k)
    echo.launched[k] = shape_.field(echo.time[k]);
  return echo;
}

}  // namespace yeecho
