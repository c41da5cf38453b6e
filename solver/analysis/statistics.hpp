#pragma once

#include <span>
#include <vector>

#include "solver/core/fft.hpp"

namespace yeecho {

/// Averages over draws, each a moment or a seed, of signals at several frequencies. It keeps sums,
/// not the draws. A NaN spoils its own frequency alone.
class Statistics {
 public:
  /// Each of `references` is a frequency, by index, to be correlated with all.
  Statistics(std::size_t frequencies, std::vector<std::size_t> references);

  /// One draw: the signal and its continuous phase at each frequency.
  void add(std::span<const Complex> signal, std::span<const double> phase);

  /// Every sample of a record of several channels, where a channel's phase is known only up to
  /// a multiple of 2 pi. Its start is put nearest to the phase of geometrical optics at t = 0, or
  /// where there is none, its mean nearest to the mean so far.
  void add_record(const std::vector<std::span<const Complex>>& channels,
                  std::span<const double> optical_phases = {});

  [[nodiscard]] bool empty() const { return draws_ == 0; }
  [[nodiscard]] double mean_phase(std::size_t frequency) const;

  [[nodiscard]] std::vector<double> coherent_power() const;  ///< |<r>|²
  [[nodiscard]] std::vector<double> total_power() const;     ///< <|r|²>
  [[nodiscard]] std::vector<double> phase_rms() const;       ///< About the mean.

  /// |<a b*>| / sqrt(<|a|²> <|b|²>) of the signals less their means, as (reference, frequency).
  [[nodiscard]] std::vector<double> correlation() const { return normalised(signal_, true); }
  /// The same of the phases, with its sign.
  [[nodiscard]] std::vector<double> phase_correlation() const { return normalised(phase_, false); }

 private:
  /// Sums of the differences from the first draw, so that a small spread is not rounded away.
  struct Sums {
    std::vector<Complex> origin;
    std::vector<Complex> values;
    std::vector<double> squares;
    std::vector<Complex> products;  ///< (reference, frequency)
  };

  void add_to(Sums& sums, std::vector<Complex> draw) const;
  [[nodiscard]] Complex mean(const Sums& sums, std::size_t frequency) const;
  [[nodiscard]] double variance(const Sums& sums, std::size_t frequency) const;
  [[nodiscard]] std::vector<double> normalised(const Sums& sums, bool magnitude) const;

  std::size_t frequencies_;
  std::vector<std::size_t> references_;
  double draws_ = 0;
  Sums signal_;
  Sums phase_;
};

/// For each reference, how far from its cutoff the correlation first falls to 1/e: the mean of both
/// sides, or NaN if it does on neither. `correlation` is as Statistics gives it.
std::vector<double> correlation_lengths(std::span<const double> correlation,
                                        std::span<const std::size_t> references,
                                        std::span<const double> cutoffs);

}  // namespace yeecho
