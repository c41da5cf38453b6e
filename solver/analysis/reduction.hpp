#pragma once
// From calibrated chirps to the echo's phase and delay, with their errors. A clean chirp is a burst
// of one that needs no averaging.

#include "solver/analysis/echoes.hpp"
#include "solver/analysis/layout.hpp"
#include "solver/analysis/ridge.hpp"
#include "solver/core/errors.hpp"

namespace yeecho {

struct Reduction {
  Echoes echoes;
  std::vector<std::vector<double>> delay_replicates;  ///< The slopes of the echoes' replicates.
  std::vector<double> delay_error;
  std::vector<double> amplitude;
  Spectrogram spectrogram;
  double latest_echo = 0;

  double folded_below = 0;  ///< Up to this frequency, a single detector's beat may be its image.
};

/// The chirps hold nothing but noise.
class NoEcho : public InputError {
 public:
  using InputError::InputError;
};

/// Unless `search` gives the first fringe, it is looked for within `fringe_search`. Throws NoEcho.
Reduction reduce(std::span<const Chirps> bands, const Layout& layout, const Search& search,
                 const std::optional<Band>& fringe_search);

/// For one chirp without noise, of three samples or more. The reflection has 201 frequencies over
/// those launched. It is NaN where no echo arrived within the record, and its phase is known up to
/// a multiple of 2 pi. `full_echo` is the amplitude of a total reflection.
std::pair<Reflection, Spectrogram> reduce_clean(std::span<const double> time,
                                                const Channel& channel, double depth,
                                                double full_echo = 1);

/// The rows up to this delay.
Spectrogram up_to(const Spectrogram& all, double longest);

}  // namespace yeecho
