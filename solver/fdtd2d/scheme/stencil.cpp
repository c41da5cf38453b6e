#include "solver/fdtd2d/scheme/stencil.hpp"

#include <cmath>

#include "solver/core/constants.hpp"

namespace yeecho::fdtd2d {

namespace {

using Nodes = std::array<double, reach>;

// What a stencil does to the wavenumber q is Yee's factor times a cubic in s = sin²(q/2). So that
// cubic interpolates the missing factor, at the zeros of a Chebyshev polynomial in sin(q/2).

/// Zero number k lies at the angle pi (k + offset) / degree, and the last one at `highest`.
Nodes chebyshev_nodes(double highest, double offset, int degree) {
  const auto zero = [&](int k) { return std::sin(pi * (k + offset) / degree); };
  Nodes nodes{};
  for (int k = 0; k < reach; ++k)
    nodes[k] = std::pow(std::sin(highest / 2) * zero(k) / zero(reach - 1), 2);
  return nodes;
}

/// `factor` takes q/2.
double interpolated(const Nodes& nodes, double s, const auto& factor) {
  double sum = 0;
  for (const double node : nodes) {
    double term = factor(std::asin(std::sqrt(node)));
    for (const double other : nodes) term *= other == node ? 1 : (s - other) / (node - other);
    sum += term;
  }
  return sum;
}

}  // namespace

// The weights are the Fourier series of those factors.
Stencil fitted_stencil(Axis axis, double wavenumber, double highest_index, double cell) {
  // A derivative is always exact at q = 0, which adds one zero. For the mean, the vacuum adds one.
  const Nodes of_derivative = chebyshev_nodes(wavenumber * highest_index * cell, 1, 2 * reach + 1);
  const Nodes of_mean =
      chebyshev_nodes(wavenumber * index_of_mean(axis, highest_index) * cell, 0.5, 2 * reach + 2);

  constexpr int points = 2 * reach;
  Stencil stencil;
  for (int n = 0; n < points; ++n) {
    const double q = pi * (n + 0.5) / points;
    const double s = std::pow(std::sin(q / 2), 2);
    const double first = 2 * std::sin(q / 2) * interpolated(of_derivative, s, [](double half) {
                           return half / std::sin(half);
                         });
    const double mean =
        std::cos(q / 2) * interpolated(of_mean, s, [](double half) { return 1 / std::cos(half); });
    const double second = 4 * s * interpolated(of_derivative, s, [](double half) {
                            return std::pow(half / std::sin(half), 2);
                          });
    for (int m = 0; m < reach; ++m) {
      stencil.first[m] += first * std::sin((m + 0.5) * q) / (points * cell);
      stencil.mean[m] += mean * std::cos((m + 0.5) * q) / points;
      stencil.second[m] -= second * std::cos((m + 1) * q) / (points * cell * cell);
    }
  }
  return stencil;
}

}  // namespace yeecho::fdtd2d
