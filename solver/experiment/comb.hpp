#pragma once

#include <algorithm>

#include "solver/experiment/waveform.hpp"

namespace yeecho {

/// Fixed frequencies that are launched together.
class Comb final : public Waveform {
 public:
  explicit Comb(const std::vector<double>& frequencies) : rising_(frequencies) {
    std::ranges::sort(rising_);
    for (const double frequency : frequencies) tones_.push_back({frequency, 0});
  }

  [[nodiscard]] Band band() const override { return {rising_.front(), rising_.back()}; }
  [[nodiscard]] const char* band_key() const override { return "source.frequency_hz"; }
  [[nodiscard]] std::vector<Tone> tones() const override { return tones_; }
  [[nodiscard]] std::shared_ptr<const Waveform> one_tone(std::size_t index) const override {
    return tones_.size() > 1 ? std::make_shared<Comb>(std::vector{tones_.at(index).start})
                             : nullptr;
  }

  [[nodiscard]] std::vector<double> typical_frequencies(std::size_t most) const override {
    return rising_.size() <= most ? rising_ : Waveform::typical_frequencies(most);
  }

 private:
  std::vector<double> rising_;
  std::vector<Tone> tones_;
};

}  // namespace yeecho
