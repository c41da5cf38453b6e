#pragma once

#include <span>
#include <vector>

#include "solver/core/complex.hpp"

namespace yeecho::fdtd2d {

/// Finds what one antenna's signal settles to. Frozen eddies trap the wave, so that can take long.
/// The signal is then a constant plus a few damped exponentials, whose fit gives the constant
/// early.
class Settling {
 public:
  /// The error comes from how far the estimates have moved in this last fraction of the time.
  static constexpr double watched_fraction = 0.125;

  /// The signal of the next round.
  void add(Complex value) { history_.push_back(value); }

  /// Makes a new estimate. Ringing below `noise` is not fitted, and none if that is infinite.
  void estimate(double noise);

  [[nodiscard]] Complex value() const { return value_; }
  [[nodiscard]] double error() const { return error_; }

 private:
  struct Estimate {
    std::size_t rounds;
    Complex mean;
    Complex fitted;
  };

  [[nodiscard]] Complex recent_mean() const;
  [[nodiscard]] Complex fitted_limit(double noise) const;

  std::vector<Complex> history_;
  std::vector<Estimate> estimates_;
  Complex value_ = 0;
  double error_ = HUGE_VAL;
};

}  // namespace yeecho::fdtd2d
