#pragma once

#include <algorithm>
#include <array>
#include <vector>

namespace yeecho {

/// The weights of the values and the slopes at both ends of an interval, in Hermite's cubic.
struct Hermite {
  /// At a distance from the interval's start. Outside, it holds the value of the nearer end.
  Hermite(double distance, double width) {
    const double s = std::clamp(distance / width, 0.0, 1.0);
    right = s * s * (3 - 2 * s);
    left = 1 - right;
    left_slope = width * s * (1 - s) * (1 - s);
    right_slope = width * s * s * (s - 1);
  }

  double left, right, left_slope, right_slope;
};

/// Interpolation along ascending positions, by cubics whose slopes come from five neighbours. It is
/// smooth, and accurate to fourth order on uneven positions too.
class SmoothAxis {
 public:
  static constexpr std::size_t most_weights = 6;

  /// A value is the sum of weights[i] values[first + i].
  struct Stencil {
    std::size_t first = 0;
    std::size_t count = 0;
    std::array<double, most_weights> weights{};
  };

  explicit SmoothAxis(std::vector<double> positions);

  /// Beyond the ends it holds their values. `position` counts from `origin`, since their sum would
  /// lose the femtoseconds of a shot's seconds.
  [[nodiscard]] Stencil at(double position, double origin = 0) const;

  /// The slope at each position, of values that are given there.
  [[nodiscard]] std::vector<double> slopes_of(const std::vector<double>& values) const;

  [[nodiscard]] const std::vector<double>& positions() const { return positions_; }

 private:
  [[nodiscard]] Stencil slope_at(std::size_t point) const;

  std::vector<double> positions_;
  std::vector<Stencil> slopes_;
};

}  // namespace yeecho
