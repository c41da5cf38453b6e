#pragma once

#include <functional>
#include <span>
#include <vector>

#include "solver/core/fft.hpp"

namespace yeecho {

/// Averages over draws, each a moment or a seed, of signals at several frequencies. It keeps sums,
/// not the draws. A NaN spoils its own frequency alone.
class Statistics {
 public:
  /// Each of `references` is a frequency, by index, to be correlated with all. Given the number of
  /// `draws` that will come, it keeps them in blocks, whose scatter gives the errors.
  Statistics(std::size_t frequencies, std::vector<std::size_t> references, std::size_t draws = 1);

  /// One draw: the signal and its continuous phase at each frequency.
  void add(std::span<const Complex> signal, std::span<const double> phase);

  /// Every sample of a record of several channels, where a channel's phase is known only up to
  /// a multiple of 2 pi. Its start is put nearest to the phase of geometrical optics at t = 0, or
  /// where there is none, its mean nearest to the mean so far.
  void add_record(const std::vector<std::span<const Complex>>& channels,
                  std::span<const double> optical_phases = {});

  [[nodiscard]] bool empty() const { return draws_ == 0; }
  [[nodiscard]] const std::vector<std::size_t>& references() const { return references_; }
  [[nodiscard]] double mean_phase(std::size_t frequency) const;

  /// The argument of <r> at each frequency where the draws clearly gather around that, and NaN at
  /// the others.
  [[nodiscard]] std::vector<double> coherent_phases() const;

  [[nodiscard]] std::vector<double> coherent_power() const;  ///< |<r>|²
  [[nodiscard]] std::vector<double> total_power() const;     ///< <|r|²>
  [[nodiscard]] std::vector<double> phase_rms() const;       ///< About the mean.

  /// |<a b*>| / sqrt(<|a|²> <|b|²>) of the signals less their means, as (reference, frequency).
  [[nodiscard]] std::vector<double> correlation() const { return normalised(signal_, true); }
  /// The same of the phases, with its sign.
  [[nodiscard]] std::vector<double> phase_correlation() const { return normalised(phase_, false); }

  /// The standard errors of what `estimate` finds, by the jackknife: it leaves out each block in
  /// turn.
  [[nodiscard]] std::vector<double> errors_of(
      const std::function<std::vector<double>(const Statistics&)>& estimate) const;

 private:
  /// Sums of the differences from the first draw, so that a small spread is not rounded away.
  struct Sums {
    std::vector<Complex> origin;
    std::vector<Complex> values;
    std::vector<double> squares;
    std::vector<Complex> products;  ///< (reference, frequency)

    void subtract(const Sums& other);
  };

  /// The sums as they were when a block ended.
  struct Mark {
    double draws;
    Sums signal;
    Sums phase;
  };

  void add_to(Sums& sums, std::vector<Complex> draw) const;
  [[nodiscard]] Complex mean(const Sums& sums, std::size_t frequency) const;
  [[nodiscard]] double variance(const Sums& sums, std::size_t frequency) const;
  [[nodiscard]] std::vector<double> normalised(const Sums& sums, bool magnitude) const;

  std::size_t frequencies_;
  std::vector<std::size_t> references_;
  double block_draws_;
  double draws_ = 0;
  Sums signal_;
  Sums phase_;
  std::vector<Mark> marks_;
};

/// For each reference, how far from its cutoff the correlation first falls to 1/e: the mean of both
/// sides, or NaN if it does on neither. `correlation` is as Statistics gives it.
std::vector<double> correlation_lengths(std::span<const double> correlation,
                                        std::span<const std::size_t> references,
                                        std::span<const double> cutoffs);

/// All that is reported of the correlations, with standard errors.
struct Correlations {
  struct Estimate {
    std::vector<double> values;
    std::vector<double> errors;
  };

  /// The statistics have one frequency for each cutoff, and then as many for each other antenna.
  Correlations(const Statistics& statistics, std::span<const double> cutoffs);

  Estimate signal;    ///< (reference, frequency)
  Estimate phase;     ///< The same.
  Estimate length;    ///< For each reference.
  Estimate bistatic;  ///< (reference, receiver, frequency)
};

/// The time by which `later` lags behind `signal` where they are most alike, and their correlation
/// there.
struct Lag {
  double time;
  double correlation;
};

Lag lag_between(std::span<const Complex> signal, std::span<const Complex> later,
                double sample_rate);

}  // namespace yeecho
