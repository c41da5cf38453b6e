#pragma once

#include <algorithm>
#include <cmath>

#include "solver/core/constants.hpp"
#include "solver/experiment/waveform.hpp"

namespace yeecho {

/// A Gaussian pulse that covers a band: exp(-t² / (2 width²)) cos(2 pi centre t).
class Pulse final : public Waveform, public PulseShape {
 public:
  explicit Pulse(const Band& band)
      : band_(band),
        centre_((band.low + band.high) / 2),
        width_(1 / (2 * pi *
                    std::max((band.high - band.low) / sigmas_in_band, narrowest_sigma * centre_))) {
  }

  [[nodiscard]] Band band() const override { return band_; }
  [[nodiscard]] const PulseShape* pulse() const override { return this; }
  [[nodiscard]] double half_length() const override { return widths_kept * width_; }

  [[nodiscard]] double field(double time) const override {
    if (std::abs(time) >= half_length()) return 0;
    return std::exp(-time * time / (2 * width_ * width_)) * std::cos(2 * pi * centre_ * time);
  }

  [[nodiscard]] double spectrum(double frequency) const override {
    const auto lobe = [&](double offset) {
      return std::exp(-2 * std::pow(pi * width_ * offset, 2));
    };
    return width_ * std::sqrt(pi / 2) * (lobe(frequency - centre_) + lobe(frequency + centre_));
  }

 private:
  /// The spectrum then has a fifth of its peak at the ends of the band.
  static constexpr double sigmas_in_band = 3.6;
  /// Relative to the centre. A narrower spectrum would only make the pulse, and the run, longer.
  static constexpr double narrowest_sigma = 0.03;
  /// The field is cut off where it has fallen to 1.5e-8.
  static constexpr double widths_kept = 6;

  Band band_;
  double centre_;
  double width_;
};

}  // namespace yeecho
