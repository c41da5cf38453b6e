#pragma once
// From a rough delay to the echo's phase. Each chirp may have a phase of its own, and may fade.

#include <optional>
#include <span>

#include "solver/analysis/echoes.hpp"
#include "solver/analysis/ridge.hpp"

namespace yeecho {

/// 2 pi times the integral of a delay, from 0 at the first frequency.
std::vector<double> phase_of(const std::vector<double>& delay, const Axis& frequency);

/// The slope of a phase, over 2 pi.
std::vector<double> delay_of(const std::vector<double>& phase, const Axis& frequency);

/// The parts into which a jackknife divides a measurement (Efron 1982). They are sets of chirps. If
/// there are too few chirps they are sets of samples, which show the noise but not the turbulence.
class Jackknife {
 public:
  explicit Jackknife(std::span<const Chirps> bands);

  [[nodiscard]] bool is_by_chirps() const { return by_chirps_; }
  [[nodiscard]] std::size_t parts() const { return parts_; }
  [[nodiscard]] std::size_t part_of(std::size_t chirp, std::size_t sample) const;

 private:
  bool by_chirps_;
  std::size_t parts_;
};

class Demodulator {
 public:
  /// The bands must outlive it. `width` is that of the spectrogram's window.
  Demodulator(std::span<const Chirps> bands, const Axis& frequency, double width);

  struct Echo {
    std::vector<double> phase;
    std::vector<double> amplitude;  ///< The rms over the chirps.
    double fading = 0;  ///< The variance of the power over its mean squared. Noise has 1.
  };

  /// Improves a phase whose slope is right to well within the window's resolution.
  [[nodiscard]] Echo refine(const std::vector<double>& rough) const;

  /// The same phase without each of the jackknife's parts in turn.
  [[nodiscard]] std::vector<std::vector<double>> replicates(const std::vector<double>& rough) const;

  /// The same phase from half of the samples of every chirp.
  [[nodiscard]] std::vector<double> from_even_samples(const std::vector<double>& rough) const;

  /// How much the delay changes from chirp to chirp beyond their scatter, as an rms at each
  /// frequency. It is 0 where that is not significant. Only the good frequencies count.
  [[nodiscard]] std::vector<double> drift(const std::vector<double>& phase,
                                          const std::vector<Flag>& flags) const;

  [[nodiscard]] const Jackknife& jackknife() const { return jackknife_; }

 private:
  /// Calls `use(band, chirp, z)` with each demodulated chirp, from the samples for which
  /// `keeps(chirp, sample)` is true. z has a value for each of that band's windows.
  template <class Keeps, class Use>
  void for_each_chirp(const std::vector<double>& phase, const Keeps& keeps, const Use& use) const;
  template <class Keeps>
  [[nodiscard]] std::vector<double> refined(std::vector<double> phase, int passes,
                                            const Keeps& keeps) const;
  void add_advance(std::size_t band, std::span<const Complex> z,
                   std::vector<Complex>& advance) const;
  [[nodiscard]] std::vector<double> corrected(std::vector<double> phase,
                                              const std::vector<Complex>& advance) const;

  std::span<const Chirps> bands_;
  Axis frequency_;
  double width_;
  Jackknife jackknife_;
  /// For each band, those at its own frequencies of `frequency_`.
  std::vector<std::vector<std::pair<std::size_t, Window>>> windows_;
};

}  // namespace yeecho
