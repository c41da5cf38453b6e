#pragma once

#include <vector>

#include "solver/analysis/matrix2.hpp"
#include "solver/model/case.hpp"
#include "solver/model/launch.hpp"

namespace yeecho {

/// The frequency-domain solution of E'' + (w/c)² permittivity E = 0 in a static plasma. It shares
/// nothing with the time-domain scheme, so it can judge it.
class FullWave {
 public:
  /// The samples are evenly spaced and odd in number: each step takes both its ends and its middle.
  /// The launched E is along (0, sin angle, cos angle).
  FullWave(const PlasmaSamples& plasma, double angle, FarEnd far_end);

  /// A positive imaginary part of the frequency, in Hz, damps each echo by its delay.
  [[nodiscard]] Response reflection(Complex frequency) const;

  /// The plasma at one place, in rad/s and in the antenna's frame.
  struct Point {
    double plasma_squared;
    double collisions;
    double x, y, z;  ///< wc
  };

 private:
  std::vector<Point> points_;
  double step_;
  FarEnd far_end_;
  CellType cell_type_;
};

}  // namespace yeecho
