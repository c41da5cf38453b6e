#pragma once

#include <algorithm>
#include <cmath>

#include "solver/experiment/waveform.hpp"

namespace yeecho {

/// A linear chirp, up or down, from t = 0; or a burst of `count` such chirps, one each `period`.
class Chirp final : public Waveform {
 public:
  Chirp(double first, double last, double sweep_time, std::size_t count = 1, double period = 0)
      : first_(first), last_(last), sweep_time_(sweep_time), count_(count), period_(period) {}

  [[nodiscard]] Band band() const override {
    return {std::min(first_, last_), std::max(first_, last_)};
  }
  [[nodiscard]] std::vector<Tone> tones() const override { return {{first_, rate()}}; }
  [[nodiscard]] std::optional<double> duration() const override { return sweep_time_; }

  [[nodiscard]] std::vector<double> start_times() const override {
    std::vector<double> times(count_);
    for (std::size_t k = 0; k < count_; ++k) times[k] = static_cast<double>(k) * period_;
    return times;
  }

  [[nodiscard]] std::vector<double> frequencies_at(double time,
                                                   std::size_t /*most*/) const override {
    if (count_ > 1) time = std::min(std::fmod(time, period_), sweep_time_);
    return {tones().front().frequency(time)};
  }

  [[nodiscard]] double ample_sample_rate() const override {
    return std::min(fewest_chirp_samples / sweep_time_, band().low);
  }

 private:
  [[nodiscard]] double rate() const { return (last_ - first_) / sweep_time_; }

  double first_;
  double last_;
  double sweep_time_;
  std::size_t count_;
  double period_;
};

}  // namespace yeecho
