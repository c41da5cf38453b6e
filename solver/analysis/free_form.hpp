#pragma once

#include "solver/analysis/observation.hpp"

namespace yeecho {

/// A density that is a cubic spline through evenly spaced knots, which span the peeled
/// layers.
class FreeForm {
 public:
  /// In front of the first knot it has the shape that the inversion found or assumed. Throws
  /// InputError if too few layers were found on a grid of this length.
  FreeForm(double length, std::span<const Observation> observations, std::size_t knots);

  [[nodiscard]] const std::vector<double>& knots() const { return knots_; }
  /// ln n at the knots, from the peeled layers.
  [[nodiscard]] const std::vector<double>& start() const { return start_; }
  /// The error of the first of those, from the error bar of the first layer.
  [[nodiscard]] double first_error() const { return first_error_; }

  /// No echo tells of the plasma in front of the first layer. With `steeper` at 1, its shape is
  /// squared.
  [[nodiscard]] Table density(const std::vector<double>& logarithms, double steeper = 0) const;

 private:
  std::vector<double> knots_;
  std::vector<double> start_;
  double first_error_ = 0;
  double floor_ = 0;           ///< The spline is that of ln(n + floor).
  std::vector<double> x_;      ///< The rows of the table.
  std::vector<double> front_;  ///< The density in front of the first knot, over that at it.
  double unseen_top_ = 1;      ///< That fraction at the first layer.
};

}  // namespace yeecho
