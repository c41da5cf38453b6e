#pragma once
// A part of the frozen response R that has the delay tau is received half of that later. For a part
// that is shifted by f, this is the factor exp(-i pi f tau). It is applied in full for the expected
// delay, and to first order for the rest, which dR/dw = i tau R tells.

#include "solver/signal/frozen/moment_spectrum.hpp"

namespace yeecho::frozen {

/// The delay to be expected of the part of an echo that is shifted by some Hz.
struct Delay {
  double mean = 0;
  double unshifted = 0;
  double per_hertz = 0;

  [[nodiscard]] double at(double offset) const { return unshifted + per_hertz * offset; }
};

/// In a static plasma a chirp's beat is its slope times the delay, and nothing else shifts the
/// echo. A changing plasma shifts it too, so there the line is fitted.
Delay typical_delay(const Moments& moments, Path path, std::size_t channel);

/// The factor of this delay alone.
Complex delay_factor(const Moments& moments, const Delay& delay, double offset);

/// For each bin, the factor of this delay and of the receiver's filter.
std::vector<Complex> delay_factors(const MomentSpectrum& spectrum, const Delay& delay);

/// Three spectra. The receiver gets (values + rest) × factor.
struct DelayedEcho {
  Delay delay;                  ///< The line that was used.
  std::vector<Complex> values;  ///< Of the frozen response.
  std::vector<Complex> rest;    ///< The term of first order.
  std::vector<Complex> factor;  ///< From delay_factors().
};

DelayedEcho delayed_echo(const MomentSpectrum& spectrum, Path path, std::size_t channel,
                         Component component, const Delay& typical);

}  // namespace yeecho::frozen
