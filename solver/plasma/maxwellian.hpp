#pragma once
// Means over the electrons of a relativistic Maxwellian. With u = p/(m c), gamma² = 1 + u² and
// theta = Te/(m c²), each mean <...> has the weight u³ exp(-gamma/theta) d(gamma).

#include <array>

#include "solver/core/complex.hpp"

namespace yeecho {

class Maxwellian {
 public:
  static constexpr std::size_t powers = 4;

  /// `theta` is above 0.
  explicit Maxwellian(double theta);

  /// <u^(2j) / (gamma - s + i0)> for each j. Harmonic n of the cyclotron frequency has s = n wc/w.
  [[nodiscard]] std::array<Complex, powers> resonant_means(double s) const;

  /// The first of those, for s up to 1, where no electron is in resonance.
  [[nodiscard]] double real_mean(double s) const;

 private:
  static constexpr std::size_t nodes = 4;

  [[nodiscard]] bool is_far(double s) const;
  [[nodiscard]] Complex mean_near_resonance(double s) const;

  double theta_;
  double norm_ = 0;
  /// On the nodes of a Gauss rule:
  std::array<double, nodes> kinetic_{};  ///< gamma - 1,
  std::array<double, nodes> stretch_{};  ///< sqrt((gamma + 1) / 2),
  std::array<double, nodes> weight_{};   ///< and weights that add up to 1.
};

}  // namespace yeecho
