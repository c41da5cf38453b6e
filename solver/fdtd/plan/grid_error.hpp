#pragma once

#include "solver/fdtd/plan/plan.hpp"
#include "solver/frequency/slab_solver.hpp"

namespace yeecho::fdtd {

/// Tells the error of a grid without stepping it, at some frequencies and frozen moments.
class GridError {
 public:
  /// The grids are designed as the plan's is. The plan must outlive it. Neighbours of the same time
  /// share their plasma. Moments at which the plasma is not finite are left out.
  GridError(const Plan& plan, const frequency::SlabSolver& solver, std::vector<FrozenCase> targets,
            const Progress& progress = Progress());

  /// At each target.
  [[nodiscard]] std::vector<LargestError> errors_with(std::size_t cells) const;
  /// The largest of those.
  [[nodiscard]] LargestError error_with(std::size_t cells) const;

 private:
  const Plan& plan_;
  std::vector<FrozenCase> targets_;
  std::vector<FrozenSolution> exact_;
  std::vector<FrozenSolution> undamped_;  ///< Only if `exact_` is damped.
  std::vector<double> undamping_;
};

}  // namespace yeecho::fdtd
