#pragma once

#include "solver/analysis/observation.hpp"

namespace yeecho {

/// A density whose logarithm is a cubic spline through evenly spaced knots, which span the peeled
/// layers.
class FreeForm {
 public:
  /// The experiment gives the shape in front of the first knot, unless an observation found or
  /// assumed an edge. Throws InputError if too few layers were found.
  FreeForm(const Experiment& experiment, std::span<const Observation> observations,
           std::size_t knots);

  [[nodiscard]] const std::vector<double>& knots() const { return knots_; }
  /// ln n at the knots, from the peeled layers.
  [[nodiscard]] const std::vector<double>& start() const { return start_; }

  [[nodiscard]] Table density(const std::vector<double>& logarithms) const;

 private:
  std::vector<double> knots_;
  std::vector<double> start_;
  std::vector<double> x_;      ///< The rows of the table.
  std::vector<double> front_;  ///< The density in front of the first knot, over that at it.
};

}  // namespace yeecho
