#pragma once
// What hot electrons add to the fluid's echo, by geometrical optics. The echo takes the factor
// exp(i phase), with phase = 2 k ∫ (N_hot - N_fluid) dx up to the cutoff.

#include "solver/optics/frequency_curve.hpp"
#include "solver/optics/hot_line.hpp"

namespace yeecho {

/// Its value is that phase, whose imaginary part is the absorption. Its slope holds the delay.
struct HotRay : Sloped {
  double frequency = 0;
  double fluid_delay = 0;
  double cutoff_shift = 0;  ///< From the fluid's cutoff to the true one.
  double layer_x = 0;       ///< Where the absorption sets in,
  double layer_width = 0;   ///< and over what distance.
  double cutoff_error = 0;  ///< About how far the echo is off, because the ray fails there.
  bool is_known = true;     ///< Whether the hot index holds all the way.
};

/// In dB there and back.
double loss_of(Complex phase);

enum class WithDelay { no, yes };

HotRay trace_hot(const HotLine& line, double frequency, WithDelay with_delay = WithDelay::yes);

}  // namespace yeecho
