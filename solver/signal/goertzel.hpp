#pragma once

#include <span>
#include <vector>

#include "solver/core/complex.hpp"
#include "solver/core/hardware.hpp"

namespace yeecho {

/// The sum of signal[n] exp(i n w dt) for each w dt, by Goertzel's recurrence. Every vector path
/// gives the same bits.
class Goertzel {
 public:
  explicit Goertzel(std::span<const double> omega_dts, VectorPath path = widest_vector_path());

  [[nodiscard]] std::vector<Complex> operator()(std::span<const double> signal) const;

 private:
  VectorPath path_;
  std::vector<Complex> turns_;  ///< exp(-i w dt)
};

}  // namespace yeecho
