#pragma once
// The window and the axes on which chirps are analysed.

#include <optional>
#include <span>

#include "solver/analysis/chirps.hpp"
#include "solver/experiment/waveform.hpp"

namespace yeecho {

/// What the user has set of a reduction.
struct Search {
  std::optional<Band> band = {};
  std::optional<double> window = {};
  std::optional<std::pair<double, double>> delays = {};
  std::optional<double> first_fringe = {};
};

/// The full width of the spectrogram's window. A narrower one is noisier, and a wider one blurs the
/// first fringe. Throws InputError unless the bands rise.
double window_width(std::span<const Chirps> bands);

/// The parts of the bands that lie within this one. Throws InputError if too little is left.
std::vector<Chirps> within(std::vector<Chirps> bands, const Band& band);

/// The axes of a reduction. They depend on no signal, so all bursts of a discharge share them.
struct Layout {
  /// `depth` is the length of the line of sight. Throws InputError if `search` does not fit the
  /// bands.
  Layout(std::span<const Chirps> bands, double depth, const Search& search);

  // As fractions of the width: the step of the results, and that of the columns.
  static constexpr double result_step = 1.0 / 20;
  static constexpr double column_step = 1.0 / 8;

  double width;
  Axis columns;    ///< Of the spectrogram,
  Axis delays;     ///< and its rows.
  Axis frequency;  ///< Of the results.
};

}  // namespace yeecho
