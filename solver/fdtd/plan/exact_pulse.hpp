#pragma once
// The frequency-domain solution for a pulse in a static plasma. It is solved once, often with the
// other seeds of its turbulence, and kept with the plan.

#include <span>

#include "solver/fdtd/plan/plan.hpp"
#include "solver/frequency/slab_solver.hpp"

namespace yeecho::fdtd {

/// No bit of it depends on who solved it, or with which others.
struct ExactReflection {
  Reflection values;  ///< Without the phase.
  frequency::Tolerances tolerances;
  frequency::Mesh mesh;
};

/// Where a plan keeps it, for the one thread that runs the plan.
struct ExactPulse : std::optional<ExactReflection> {};

/// Solves the plans of one ensemble, which differ only in the seeds of their turbulence. They share
/// the mesh of a stand-in, and the search for thin layers.
class EnsembleSolver {
 public:
  /// `member` is any plan of the ensemble. The backend must outlive it. Throws InputError where the
  /// plasma is not valid.
  EnsembleSolver(const Plan& member, const frequency::Backend& backend);

  /// Sets the `exact` of each. Throws as frequency::SlabSolver::solve does.
  void solve(std::span<const Plan* const> plans, const Progress& progress) const;

 private:
  Experiment stand_in_;
  Preview preview_;
  frequency::Tolerances tolerances_;
  frequency::SlabSolver solver_;
};

/// The plan's solution, which is solved on the CPU unless it is known. It is null if the plan has
/// no `exact`, or if its plasma is not valid between the nodes, which the self-check reports.
/// Throws Stopped.
const ExactReflection* exact_reflection(const Plan& plan, int threads = 1,
                                        const Progress& progress = Progress());

}  // namespace yeecho::fdtd
