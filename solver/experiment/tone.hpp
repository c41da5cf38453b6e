#pragma once
// A tone as a function of the time step. The CPU and the GPU share this.

#include <algorithm>
#include <cstdint>
#include <span>

#include "solver/core/complex.hpp"
#include "solver/core/host_device.hpp"

namespace yeecho {

/// The time of each step.
struct Clock {
  double dt = 0;
  std::int64_t lead_steps = 0;  ///< Steps before t = 0.

  /// The time of E after `steps` steps.
  [[nodiscard]] YEECHO_INLINE double time(std::int64_t steps) const {
    return static_cast<double>(steps - lead_steps) * dt;
  }
};

/// A wave of amplitude 1 whose frequency is `start` + `rate` t.
struct Tone {
  double start = 0;
  double rate = 0;

  [[nodiscard]] YEECHO_INLINE double frequency(double time) const { return start + rate * time; }
  /// The phase in cycles, from 0 to 1.
  [[nodiscard]] YEECHO_INLINE double cycles(double time) const {
    const double all = frequency(time / 2) * time;
    return all - ::floor(all);
  }
  /// In radians.
  [[nodiscard]] double phase(double time) const { return 2 * pi * cycles(time); }
};

/// The amplitude of a source, `steps` after it began to fade in over `fade_steps`. It is an error
/// function, from 8e-9 to as near 1.
YEECHO_INLINE double faded_in(std::int64_t steps, double fade_steps) {
  const auto done = static_cast<double>(steps);
  return steps < 0 ? 0 : done >= fade_steps ? 1 : ::erfc(4 - 8 * done / fade_steps) / 2;
}

/// The steps at which tones start to fade in and out. Two windows that meet add up to 1.
struct SourceWindow {
  std::int64_t on = 0;
  std::int64_t off = 0;
  double fade_steps = 0;

  [[nodiscard]] YEECHO_INLINE double at(std::int64_t step) const {
    return faded_in(step - on, fade_steps) - faded_in(step - off, fade_steps);
  }
};

/// Calls `visit(step, exp(i phase))` for the steps from `first` up to `end`. A cosine costs as much
/// as some hundreds of cell updates, so it takes one for each block of steps, and rotates between.
template <class Visit>
void for_each_phasor(const Tone& tone, const Clock& clock, std::int64_t first, std::int64_t end,
                     const Visit& visit) {
  constexpr std::int64_t block = 256;
  const Complex speed_up = std::polar(1.0, 2 * pi * tone.rate * clock.dt * clock.dt);
  for (std::int64_t start = first / block * block; start < end; start += block) {
    const double time = clock.time(start);
    Complex wave = std::polar(1.0, tone.phase(time));
    Complex rotation = std::polar(1.0, 2 * pi * tone.frequency(time + clock.dt / 2) * clock.dt);
    for (std::int64_t step = start; step < std::min(start + block, end); ++step) {
      if (step >= first) visit(step, wave);
      wave *= rotation;
      rotation *= speed_up;
    }
  }
}

/// Fills in the launched field after `first`, `first` + 1, ... steps.
inline void launch_tones(std::span<const Tone> tones, const Clock& clock,
                         const SourceWindow& window, std::int64_t first, std::span<double> field) {
  std::ranges::fill(field, 0);
  for (const Tone& tone : tones) {
    for_each_phasor(tone, clock, first, first + std::ssize(field),
                    [&](std::int64_t step, Complex wave) { field[step - first] += wave.real(); });
  }
  for (std::int64_t n = 0; n < std::ssize(field); ++n) field[n] *= window.at(first + n);
}

}  // namespace yeecho
