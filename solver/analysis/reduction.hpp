#pragma once
// From calibrated chirps to the echo's phase and delay, with their errors.

#include "solver/analysis/echoes.hpp"
#include "solver/analysis/ridge.hpp"

namespace yeecho {

/// The full width of the spectrogram's window. A narrower one is noisier, and a wider one blurs the
/// first fringe. Throws InputError unless the bands rise.
double window_width(std::span<const Chirps> bands);

struct Reduction {
  Echoes echoes;
  std::vector<std::vector<double>> delay_replicates;  ///< The slopes of the echoes' replicates.
  std::vector<double> delay_error;
  std::vector<double> amplitude;
  Spectrogram spectrogram;
};

/// `depth` is the length of the line of sight. A first fringe is looked for within `fringe_search`.
/// Throws InputError if there is only noise.
Reduction reduce(std::span<const Chirps> bands, double depth,
                 const std::optional<Band>& fringe_search);

}  // namespace yeecho
