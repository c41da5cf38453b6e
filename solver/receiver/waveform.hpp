#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "solver/model/case.hpp"

namespace yeecho {

/// The time of each step.
struct Clock {
  double dt = 0;
  std::int64_t lead_steps = 0;  ///< Steps before t = 0.

  /// The time of E after `steps` steps.
  [[nodiscard]] double time(std::int64_t steps) const {
    return static_cast<double>(steps - lead_steps) * dt;
  }
};

/// exp(-t² / (2 width²)) cos(2 pi centre t), whose spectrum is a fifth of its peak at the band's
/// ends, or more in a narrow band.
struct PulseShape {
  double centre;
  double width;

  explicit PulseShape(const Pulse& pulse);
  /// It is cut off this long before and after its peak, at 1.5e-8.
  [[nodiscard]] double half_length() const { return 6 * width; }
  [[nodiscard]] double field(double time) const;
  [[nodiscard]] double spectrum(double frequency) const;
};

/// A unit wave whose frequency is `start` + `rate` t.
struct Tone {
  double start = 0;
  double rate = 0;

  [[nodiscard]] double frequency(double time) const { return start + rate * time; }
  /// In radians, less whole turns.
  [[nodiscard]] double phase(double time) const;
};

/// One for each receiver channel; none for a pulse.
std::vector<Tone> tones_of(const Source& source);

/// How long tones take to fade in.
double fade_time(const Source& source);

/// The launched field after `first`, `first` + 1, ... steps. Tones fade in from step 0. No value
/// depends on which others are asked for.
void launched_field(const Source& source, const Clock& clock, std::int64_t first,
                    std::span<double> field);

}  // namespace yeecho
