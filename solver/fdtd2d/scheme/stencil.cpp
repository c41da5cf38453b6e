#include "solver/fdtd2d/scheme/stencil.hpp"

#include <cmath>

#include "solver/core/constants.hpp"

namespace yeecho::fdtd2d {

// What a stencil does to the wavenumber q is Yee's factor times a cubic in s = sin²(q/2). So that
// cubic interpolates the missing factor at Chebyshev's nodes. The weights are its Fourier series.
Stencil fitted_stencil(double highest, double cell) {
  const auto chebyshev = [](int k) { return std::pow(std::sin(pi * (k + 0.5) / (2 * reach)), 2); };
  std::array<double, reach> nodes{};
  for (int k = 0; k < reach; ++k)
    nodes[k] = std::pow(std::sin(highest * cell / 2), 2) * chebyshev(k) / chebyshev(reach - 1);
  const auto interpolated = [&](double s, const auto& factor) {
    double sum = 0;
    for (const double node : nodes) {
      double term = factor(std::asin(std::sqrt(node)));
      for (const double other : nodes) term *= other == node ? 1 : (s - other) / (node - other);
      sum += term;
    }
    return sum;
  };

  constexpr int points = 2 * reach;
  Stencil stencil;
  for (int n = 0; n < points; ++n) {
    const double q = pi * (n + 0.5) / points;
    const double s = std::pow(std::sin(q / 2), 2);
    const double first =
        2 * std::sin(q / 2) * interpolated(s, [](double half) { return half / std::sin(half); });
    const double mean =
        std::cos(q / 2) * interpolated(s, [](double half) { return 1 / std::cos(half); });
    const double second =
        4 * s * interpolated(s, [](double half) { return std::pow(half / std::sin(half), 2); });
    for (int m = 0; m < reach; ++m) {
      stencil.first[m] += first * std::sin((m + 0.5) * q) / (points * cell);
      stencil.mean[m] += mean * std::cos((m + 0.5) * q) / points;
      stencil.second[m] -= second * std::cos((m + 1) * q) / (points * cell * cell);
    }
  }
  return stencil;
}

}  // namespace yeecho::fdtd2d
