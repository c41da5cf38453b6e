#pragma once
// From a rough delay to the echo's phase. Each chirp may have a phase of its own, and may fade.

#include <optional>
#include <span>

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
  };

  /// Improves a phase whose slope is right to well within the window's resolution. It leaves out
  /// one of the jackknife's parts, if that is given.
  [[nodiscard]] Echo refine(std::vector<double> phase,
                            std::optional<std::size_t> left_out = {}) const;

  [[nodiscard]] const Jackknife& jackknife() const { return jackknife_; }

 private:
  struct Sums;
  void add_band(std::size_t index, const std::vector<double>& phase,
                std::optional<std::size_t> left_out, Sums& sums) const;

  std::span<const Chirps> bands_;
  Axis frequency_;
  double width_;
  Jackknife jackknife_;
  /// For each band, those at its own frequencies of `frequency_`.
  std::vector<std::vector<std::pair<std::size_t, Window>>> windows_;
};

}  // namespace yeecho
