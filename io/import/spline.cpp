#include "io/import/spline.hpp"

#include <algorithm>
#include <cassert>

namespace yeecho::importing {

// A continuous second derivative asks for r[i-1] + 4 r[i] + r[i+1] = 3 (y[i+1] - y[i-1]).
// Each end takes the slope of the cubic through its four values.
Spline::Spline(Axis axis, std::vector<double> values)
    : axis_(axis), values_(std::move(values)), rises_(values_.size()) {
  assert(values_.size() == axis_.count && axis_.count >= 4);
  const std::vector<double>& y = values_;
  const std::size_t n = y.size() - 1;
  rises_[0] = (-11 * y[0] + 18 * y[1] - 9 * y[2] + 2 * y[3]) / 6;
  rises_[n] = (11 * y[n] - 18 * y[n - 1] + 9 * y[n - 2] - 2 * y[n - 3]) / 6;
  std::vector<double> carry(n);
  for (std::size_t i = 1; i < n; ++i) {
    carry[i] = 1 / (4 - carry[i - 1]);
    rises_[i] = (3 * (y[i + 1] - y[i - 1]) - rises_[i - 1]) * carry[i];
  }
  for (std::size_t i = n - 1; i > 0; --i) rises_[i] -= carry[i] * rises_[i + 1];
}

Spline::Point Spline::at(double position) const {
  const double nodes =
      std::clamp((position - axis_.first) / axis_.step, 0.0, static_cast<double>(axis_.count - 1));
  const std::size_t i = std::min(static_cast<std::size_t>(nodes), axis_.count - 2);
  const double s = nodes - static_cast<double>(i);
  const double rise = values_[i + 1] - values_[i];
  const double square = 3 * rise - 2 * rises_[i] - rises_[i + 1];
  const double cube = rises_[i] + rises_[i + 1] - 2 * rise;
  return {values_[i] + s * (rises_[i] + s * (square + s * cube)),
          (rises_[i] + s * (2 * square + 3 * s * cube)) / axis_.step};
}

}  // namespace yeecho::importing
