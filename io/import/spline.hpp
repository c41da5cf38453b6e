#pragma once

#include <cstddef>
#include <vector>

namespace yeecho::importing {

/// Evenly spaced nodes.
struct Axis {
  double first = 0;
  double step = 0;
  std::size_t count = 0;

  [[nodiscard]] double last() const { return first + step * static_cast<double>(count - 1); }
  [[nodiscard]] bool covers(double position) const {
    return position >= first && position <= last();
  }
};

/// The cubic spline through four or more evenly spaced values. Beyond its ends, it holds the value
/// and the slope that it has there.
class Spline {
 public:
  Spline(Axis axis, std::vector<double> values);

  struct Point {
    double value;
    double slope;
  };
  [[nodiscard]] Point at(double position) const;

 private:
  Axis axis_;
  std::vector<double> values_;
  std::vector<double> rises_;  ///< The slopes times the step.
};

}  // namespace yeecho::importing
