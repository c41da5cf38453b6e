#pragma once

#include <span>
#include <vector>

#include "solver/core/complex.hpp"

namespace yeecho {

/// The sign of the exponent. With the time factor exp(-i w t), `plus` takes a signal to its
/// spectrum.
enum class Exponent { plus, minus };

/// X[k] = sum over n of x[n] exp(±2 pi i k n / N), unscaled. N should have only small factors: a
/// prime length is thousands of times slower.
std::vector<Complex> fft(std::span<const Complex> x, Exponent sign);

}  // namespace yeecho
