#pragma once
// Fits the parameters of a plasma to measured delays.

#include "solver/analysis/least_squares.hpp"
#include "solver/analysis/observation.hpp"
#include "solver/core/progress.hpp"

namespace yeecho {

/// The plasmas among which a fit looks.
struct Family {
  /// It throws InputError for values that give no valid plasma.
  std::function<Experiment(const std::vector<double>&)> experiment;
  std::vector<double> start;
  /// It is above 0 for a free form. The values are then ln n at evenly spaced knots, and their
  /// curvature is held near the start's.
  double knot_spacing = 0;
  /// Of the first of those, which the delays hardly tell from the plasma in front of it.
  double first_error = 0;
  /// The same plasmas with an assumption moved by its error. It may be empty.
  std::function<Experiment(const std::vector<double>&)> with_other_assumption = {};

  [[nodiscard]] bool is_free_form() const { return knot_spacing > 0; }
};

struct Fit {
  std::vector<double> values;
  Columns covariance;
  std::vector<bool> is_determined;
  std::vector<DelayPoints> measured;        ///< For each observation.
  std::vector<std::vector<double>> fitted;  ///< The model's delays at those points.
  double chi_squared = 0;                   ///< Of the delays, over their number.
  bool converged = false;
};

/// Throws InputError if there are too few delays, and Stopped.
Fit fit_delays(const Family& family, std::span<const Observation> observations,
               const Progress& progress = Progress());

}  // namespace yeecho
