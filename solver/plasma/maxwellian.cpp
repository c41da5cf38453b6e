// With the energy e = (gamma - 1)/theta, the weight is a³ e^(3/2) exp(-e), where a² = (gamma +
// 1)/2. The pole lies at e = -z, where z = (1 - s)/theta.

#include "solver/plasma/maxwellian.hpp"

#include <numbers>

namespace yeecho {
namespace {

/// The Gauss-Laguerre rule for e^(3/2) exp(-e), with weights that add up to 1.
constexpr std::array gauss_energies{0.9785072681047292, 2.9903773401905998, 6.319300497896596,
                                    11.711814893808075};
constexpr std::array gauss_weights{0.3993483543642424, 0.5094305112366734, 0.08947955063523544,
                                   0.0017415837638487613};
/// Beyond this |z| that rule is right to 1e-8, and no electron is in resonance.
constexpr double far_pole = 40;

/// Dnestrovskii's function F_5/2(z): the mean of 1/(e + z + i0) for theta = 0.
Complex dnestrovskii(double z) {
  constexpr double root_pi = 1 / std::numbers::inv_sqrtpi;
  const double y = std::sqrt(std::abs(z));
  Complex z_times_f_half;
  if (z >= 0) {
    z_times_f_half = root_pi * y * std::exp(z) * std::erfc(y);
  } else {
    double dawson = 0;  // Times exp(y²). All terms of its series are positive.
    double power = y;
    for (int n = 1; power > 1e-17 * dawson; ++n) {
      dawson += power / (2 * n - 1);
      power *= -z / n;
    }
    z_times_f_half = y * std::exp(z) * Complex(2 * dawson, root_pi);
  }
  return (1.0 - 2 * z * (1.0 - z_times_f_half)) * (2.0 / 3);
}

}  // namespace

Maxwellian::Maxwellian(double theta) : theta_(theta) {
  for (std::size_t i = 0; i < nodes; ++i) {
    kinetic_[i] = theta * gauss_energies[i];
    stretch_[i] = std::sqrt(1 + kinetic_[i] / 2);
    weight_[i] = gauss_weights[i] * stretch_[i] * (1 + kinetic_[i] / 2);
    norm_ += weight_[i];
  }
  for (double& weight : weight_) weight *= 1 / norm_;
}

/// In a weak field the terms of the harmonics nearly cancel, so all of those take the same rule.
bool Maxwellian::is_far(double s) const { return std::abs(1 - s) > far_pole * theta_ || s < 0.5; }

/// With b for a at the pole, a³/(e + z) is b³/(e + z) plus a function without a pole.
Complex Maxwellian::mean_near_resonance(double s) const {
  const double b = std::sqrt((1 + s) / 2);
  double smooth = 0;
  for (std::size_t i = 0; i < nodes; ++i)
    smooth += gauss_weights[i] * (stretch_[i] + b * b / (stretch_[i] + b));
  return (b * b * b / theta_ * dnestrovskii((1 - s) / theta_) + smooth / 2) / norm_;
}

double Maxwellian::real_mean(double s) const {
  if (!is_far(s)) return mean_near_resonance(s).real();
  double mean = 0;
  for (std::size_t i = 0; i < nodes; ++i) mean += weight_[i] / ((1 - s) + kinetic_[i]);
  return mean;
}

std::array<Complex, Maxwellian::powers> Maxwellian::resonant_means(double s) const {
  const bool is_direct = is_far(s);
  std::array<double, powers> sums{};
  for (std::size_t i = 0; i < nodes; ++i) {
    double term =
        is_direct ? weight_[i] / ((1 - s) + kinetic_[i]) : weight_[i] * (1 + s + kinetic_[i]);
    for (double& sum : sums) {
      sum += term;
      term *= kinetic_[i] * (2 + kinetic_[i]);
    }
  }
  if (is_direct) return {sums[0], sums[1], sums[2], sums[3]};
  // u² = (gamma - s) (gamma + s) + s² - 1.
  std::array<Complex, powers> means{mean_near_resonance(s)};
  for (std::size_t j = 1; j < powers; ++j) means[j] = (s * s - 1) * means[j - 1] + sums[j - 1];
  return means;
}

}  // namespace yeecho
