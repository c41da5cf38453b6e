#pragma once
// One pass of the inversion, and the signs that it has gone wrong.

#include <cmath>
#include <vector>

#include "solver/analysis/echoes.hpp"
#include "solver/analysis/layers.hpp"

namespace yeecho {

/// The resonances of a valley of the density span about this fraction of the frequency.
inline constexpr double valley_span = 0.03;

/// One layer's frequency and phase, and the cutoff found from them.
struct Knot {
  double frequency;
  double phase;
  double x = NAN;
  double density = NAN;
  double x_error = 0;
  double fall = 0;  ///< Of N² across its layer.

  [[nodiscard]] double half_wavelength() const { return speed_of_light / frequency / 2; }
};

/// The phase and the delay of one frequency.
struct Sounding {
  double frequency;
  double phase;
  double delay;
};

/// Knots that are from a thousandth to a two-hundredth of `band` apart. A wider gap between two
/// soundings is filled by the cubic that has the phase and the delay of both.
std::vector<Knot> knots_of(const std::vector<Sounding>& soundings, double band);

/// The first knot lies at the last of the layers, and gives the phase its origin.
void peel(Layers layers, std::vector<Knot>& knots);

/// The cutoff at a frequency between the knots.
Knot knot_at(const std::vector<Knot>& knots, double frequency);

/// The knots before `sound` are right. Those from there up to `faulty` are wrong, and hide the
/// rest.
struct SoundKnots {
  std::size_t sound;
  std::size_t faulty;
  Flag fault = Flag::inconsistent;
};

/// Past a peak of the density the wave crosses a valley, which looks like a thick layer at the
/// peak's density: the cutoffs leap inwards, and then retreat. So do those of a wall. `echo_ends`
/// tells that the frequencies above the knots passed through the plasma.
SoundKnots check_knots(const std::vector<Knot>& knots, double length, FarEnd far_end,
                       bool echo_ends);

}  // namespace yeecho
