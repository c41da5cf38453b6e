#pragma once
// The first fringe is the lowest frequency that the right-hand cutoff reflects. There the density
// is about zero, so the cyclotron frequency tells where the plasma begins.

#include <optional>
#include <span>

#include "solver/analysis/chirps.hpp"
#include "solver/experiment/waveform.hpp"

namespace yeecho {

struct Fringe {
  double frequency = 0;
  double error = 0;
  double scatter = 0;  ///< The part of the error that differs from one burst to the next.
};

Fringe given_fringe(double frequency);

/// Just below the fringe, the upper-hybrid resonance absorbs the wave (Budden 1961). This finds the
/// end of that dip in the echo's power, among the frequencies of `search`. `width` is that of the
/// spectrogram's window.
std::optional<Fringe> find_first_fringe(std::span<const Chirps> bands, const Band& search,
                                        const Axis& delays, double width);

}  // namespace yeecho
