#pragma once
// The Fourier transform of signals that are given on a block's moments.

#include <vector>

#include "solver/core/fft.hpp"
#include "solver/signal/frozen/moments.hpp"

namespace yeecho::frozen {

class MomentSpectrum {
 public:
  struct Bin {
    double offset;  ///< In Hz.
    double kept;    ///< By the edge of the moments' spectrum.
    double gain;    ///< Of the receiver.
  };

  /// The moments must outlive it.
  explicit MomentSpectrum(const Moments& of);

  /// The spectrum of `signal(moment)`.
  [[nodiscard]] std::vector<Complex> of(const auto& signal) const {
    std::vector<Complex> values(bins.size());
    for (std::size_t k = 0; k < moments.count; ++k) values[k] = signal(k);
    return fft(values, Exponent::minus);
  }

  /// The signal on the moments that has `spectrum(index, bin)`.
  [[nodiscard]] std::vector<Complex> in_time(const auto& spectrum) const {
    std::vector<Complex> values(bins.size());
    for (std::size_t k = 0; k < bins.size(); ++k)
      values[k] = spectrum(k, bins[k]) / static_cast<double>(bins.size());
    return fft(values, Exponent::plus);
  }

  /// Of a signal on the moments, at the stretch's samples.
  [[nodiscard]] double most_power(const std::vector<Complex>& signal) const;

  const Moments& moments;
  const std::vector<Bin> bins;
};

}  // namespace yeecho::frozen
