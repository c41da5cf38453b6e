#pragma once
// From frozen solutions at evenly spaced moments to the samples of the I/Q receiver.

#include "solver/frequency/frozen.hpp"
#include "solver/frequency/solver.hpp"

namespace yeecho::frequency {

/// Consecutive samples of a record.
struct Stretch {
  std::size_t first = 0;
  std::size_t count = 0;
  double start = 0;  ///< The plasma's time at the record's t = 0; see Waveform::start_times.
};

/// What all blocks of one record share.
struct ToneSetup {
  const Solver& solver;
  double rate;
  std::size_t first_oversampling;
  std::vector<Tone> tones;
  double slope = 0;  ///< The fastest change of a tone's frequency.
  bool is_changing;
  bool is_slow;  ///< Whether the plasma shifts the echo by next to nothing of the sample rate.
  double lead;   ///< How long before t = 0 the tones are launched in full.

  ToneSetup(const Solver& of, double sample_rate, double shift, std::size_t oversampling);

  /// The most samples by which delaying moves a part of the echo.
  [[nodiscard]] std::size_t lag() const;
  /// The samples before and after a stretch that its filters reach.
  [[nodiscard]] std::size_t margin(std::size_t oversampling) const;
};

/// The errors of one sample, over all channels.
struct SampleErrors {
  double aliasing = 0;
  Worst mesh;
  Worst freezing;
  Worst delaying;
  Worst filtered_out;
};

/// Where a block's samples go. Beyond the first oversampling, they replace those of half of it.
struct BlockTarget {
  Reception& reception;
  std::optional<Reception>& transmission;
  std::size_t place;  ///< Of its first sample.
  std::span<SampleErrors> errors;
};

/// Solves a stretch and its margins at `oversampling` moments a sample. Throws as Solver::solve
/// does.
void solve_block(const ToneSetup& setup, const Stretch& stretch, std::size_t oversampling,
                 const Progress& progress, const BlockTarget& target);

}  // namespace yeecho::frequency
