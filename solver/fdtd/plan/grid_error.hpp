#pragma once

#include "solver/fdtd/plan/plan.hpp"
#include "solver/frequency/slab_solver.hpp"

namespace yeecho::fdtd {

/// Tells the error of a grid without stepping it, at some frequencies and frozen moments.
class GridError {
 public:
  /// The grids are designed as the plan's is. The plan must outlive it. Neighbours of the same time
  /// share their plasma. Moments at which the plasma is not finite are left out.
  ///
  /// A resonance's false echo would pass for an error of the grid, though the filter removes it
  /// from a run. `false_echo_damping`, in 1/s, removes it here. That also hides a cavity's late
  /// echoes.
  GridError(const Plan& plan, const frequency::SlabSolver& solver, std::vector<FrozenCase> targets,
            double false_echo_damping, const Progress& progress = Progress());

  /// The largest of those.
  [[nodiscard]] LargestError error_with(std::size_t cells) const;

 private:
  /// The exact echo at a damped frequency, and the factor that undoes that damping.
  struct Reference {
    Complex frequency;
    double undamping = 1;
    Response echo{};
  };
  [[nodiscard]] std::vector<Reference> damped(const frequency::SlabSolver& solver, double damping,
                                              const Progress& progress) const;

  const Plan& plan_;
  std::vector<FrozenCase> targets_;
  /// Near a resonance the delay has no bound, so there they lack what comes long after the run.
  std::vector<Reference> plain_;
  std::vector<Reference> filtered_;  ///< They lack the false echo. Only if the plan has a filter.
};

}  // namespace yeecho::fdtd
