// With k along x and B along z, the dielectric tensor has four parts:
//     eps_xx = (R + L)/2 + C,   eps_yy = (R + L)/2 - C,   eps_xy = -i (R - L)/2,   eps_zz = P.
// Each sums over the harmonics n a product of two Bessel functions of N u sin(pitch)/Y, over
// gamma - n Y. Those products are expanded up to N^6, which is right to 0.007 rad at 24 keV in
// ITER. The coefficients are exact in the temperature. The O mode has N² = P, and the X mode has N²
// eps_xx = R L - C².

#include "solver/optics/hot_index.hpp"

#include <algorithm>

#include "solver/plasma/maxwellian.hpp"

namespace yeecho {
namespace {

constexpr int orders = Maxwellian::powers;
/// A weaker field changes the terms in N² by under 1%, and its harmonics would cancel each other.
constexpr double weakest_y = 0.1;

enum Part : std::size_t { right_part, left_part, cross_part, along_part };
using Series = std::array<Complex, orders>;

constexpr double factorial(int n) { return n < 2 ? 1 : n * factorial(n - 1); }

/// The coefficient of (z/2)^(2j) in J_a(z) J_b(z), where a + b is even.
constexpr double bessel_product(int a, int b, int j) {
  if (a < 0) return (a % 2 == 0 ? 1 : -1) * bessel_product(-a, b, j);
  if (b < 0) return bessel_product(b, a, j);
  const int k = j - (a + b) / 2;
  if (k < 0) return 0;
  return (k % 2 == 0 ? 1 : -1) * factorial(2 * j) /
         (factorial(k) * factorial(k + a) * factorial(k + b) * factorial(k + a + b));
}

/// The mean of sin(pitch)^(2j) over all directions.
constexpr double mean_sine(int j) { return j == 0 ? 1 : mean_sine(j - 1) * 2 * j / (2 * j + 1); }

/// As [part][n + orders][j]: the factor of <u^(2j) / (gamma - n Y)> (N / 2Y)^(2j).
constexpr auto pitch_weights = [] {
  std::array<std::array<std::array<double, orders>, 2 * orders + 1>, 4> weights{};
  for (int n = -orders; n <= orders; ++n) {
    for (int j = 0; j < orders; ++j) {
      const double across = 1.5 * mean_sine(j + 1);
      weights[right_part][n + orders][j] = across * bessel_product(n - 1, n - 1, j);
      weights[left_part][n + orders][j] = across * bessel_product(n + 1, n + 1, j);
      weights[cross_part][n + orders][j] = across * bessel_product(n - 1, n + 1, j);
      weights[along_part][n + orders][j] =
          3 * (mean_sine(j) - mean_sine(j + 1)) * bessel_product(n, n, j);
    }
  }
  return weights;
}();

/// The parts that a mode needs, as polynomials in N².
std::array<Series, 4> tensor_series(Mode mode, double x, double y, double theta) {
  const Maxwellian electrons(theta);
  const double strong_y = std::max(y, weakest_y);
  const int highest = mode == Mode::o ? orders - 1 : orders;
  const std::size_t first = mode == Mode::o ? along_part : right_part;
  const std::size_t end = mode == Mode::o ? along_part + 1 : along_part;
  std::array<Series, 4> parts{};
  for (int n = -highest; n <= highest; ++n) {
    Series means = electrons.resonant_means(n * strong_y);
    if (y < strong_y) means[0] = electrons.real_mean(n * y);
    for (std::size_t part = first; part < end; ++part) {
      for (int j = std::max(std::abs(n) - 1, 0); j < orders; ++j)
        parts[part][j] += pitch_weights[part][n + orders][j] * means[j];
    }
  }
  const double per_order = 1 / (4 * strong_y * strong_y);
  for (std::size_t part = first; part < end; ++part) {
    for (double scale = -x; Complex & term : parts[part]) {
      term *= scale;
      scale *= per_order;
    }
    if (part != cross_part) parts[part][0] += 1;
  }
  return parts;
}

/// With one real division, where the library takes two.
inline Complex over(Complex a, Complex b) { return a * conj(b) * (1 / norm(b)); }

/// Newton's method. Where the wave meets the Bernstein wave there may be no root near the guess,
/// which then stands.
template <std::size_t size>
Complex root_near(Complex guess, const std::array<Complex, size>& polynomial) {
  Complex root = guess;
  for (int round = 0; round < 12; ++round) {
    Complex value = polynomial.back();
    Complex slope;
    for (std::size_t j = size - 1; j-- > 0;) {
      slope = slope * root + value;
      value = value * root + polynomial[j];
    }
    const Complex step = over(value, slope);
    root -= step;
    if (norm(step) <= 1e-14 * norm(root)) return root;
  }
  return guess;
}

HotIndex index_of(Mode mode, const std::array<Series, 4>& parts) {
  const auto& [r, l, c, p] = parts;
  Complex squared;
  Complex at_zero;
  if (mode == Mode::o) {
    at_zero = p[0];
    squared = root_near(over(p[0], 1.0 - p[1]), Series{p[0], p[1] - 1.0, p[2], p[3]});
  } else {
    std::array<Complex, 2 * orders - 1> equation{};
    for (int i = 0; i < orders; ++i) {
      equation[i + 1] -= 0.5 * (r[i] + l[i]) + c[i];
      for (int j = 0; j < orders; ++j) equation[i + j] += r[i] * l[j] - c[i] * c[j];
    }
    at_zero = over(equation[0], 0.5 * (r[0] + l[0]));
    // To first order in N² the equation is quadratic. Its larger root is the Bernstein wave.
    const Complex square = equation[2] - r[0] * l[2] - r[2] * l[0];
    const Complex small = -over(equation[0], equation[1]);
    squared =
        root_near(over(2.0 * small, 1.0 + std::sqrt(1.0 + 4.0 * square * over(small, equation[1]))),
                  equation);
  }
  if (at_zero == 0.0) return {squared};
  // Next to the Bernstein wave the roots come in pairs. The one that absorbs has Im m > 0, also
  // behind the cutoff, where that makes Im N² negative.
  const Complex permeability = over(squared, at_zero);
  if (permeability.imag() < 0) return {conj(squared), conj(permeability)};
  return {squared, permeability};
}

}  // namespace

HotIndex hot_index(Mode mode, double x, double y, double theta) {
  if (y == 0) mode = Mode::o;
  return index_of(mode, tensor_series(mode, x, y, theta));
}

HotMedium hot_medium(Mode mode, double x, double y, double theta) {
  if (y == 0) mode = Mode::o;
  const std::array<Series, 4> parts = tensor_series(mode, x, y, theta);
  const auto& [r, l, c, p] = parts;
  const Complex squared = index_of(mode, parts).squared;
  const auto slope = [&](const Series& part) {
    return part[1] + squared * (part[2] + squared * part[3]);
  };
  if (mode == Mode::o) return {{1, 0, 0, p[0]}, {0, 0, 0, 1.0 - slope(p)}};
  const auto tensor = [](Complex right, Complex left, Complex cross) {
    const Complex sum = (right + left) / 2.0;
    const Complex difference = (right - left) / 2.0;
    return Matrix2{sum + cross, difference, difference, sum - cross};
  };
  return {tensor(r[0], l[0], 0), Matrix2{0, 0, 0, 1} - tensor(slope(r), slope(l), slope(c))};
}

}  // namespace yeecho
