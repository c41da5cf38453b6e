#pragma once
// A tone as a function of the time step. The CPU and the GPU share this.

#include <algorithm>
#include <cmath>
#include <cstdint>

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

}  // namespace yeecho
