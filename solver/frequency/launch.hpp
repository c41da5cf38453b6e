#pragma once
// A launch as a sum of plane waves.

#include <vector>

#include "solver/core/complex.hpp"
#include "solver/experiment/experiment.hpp"

namespace yeecho::frequency {

/// One plane wave of a launch.
struct Partial {
  Direction direction;      ///< In the antenna's frame.
  double echo_weight = 0;   ///< Its weight in what the launching antenna receives.
  double power_weight = 0;  ///< Its weight in the power, and in what a facing antenna receives.
  double growth = 0;        ///< d ln(weight) / d ln(frequency)
  double extra_path = 0;    ///< To the facing antenna, which a tilt moves off y = z = 0.
};

class Launch {
 public:
  /// `delay` is about that of the latest echo. Without `with_power`, a tilted beam has no
  /// `power_weight`, which halves its plane waves.
  Launch(const Experiment& experiment, double angle, double delay, double tolerance,
         bool with_power);

  [[nodiscard]] const Direction& axis() const { return axis_; }

  /// A plane wave is its own only part. A beam's parts are a rule of quadrature, which a higher
  /// `order` makes more exact.
  [[nodiscard]] std::vector<Partial> partials(double frequency, int order) const;

 private:
  Direction axis_;
  std::optional<double> waist_;
  double length_;
  double depth_;
  double reach_;  ///< Parts with a weight below exp(-this) of the largest are left out.
  bool with_power_;
};

}  // namespace yeecho::frequency
