#pragma once
// Why a run's error is too large, and what would help, in words for its warning.

#include <string>

#include "solver/fdtd/run/second_run.hpp"
#include "solver/frequency/slab_solver.hpp"

namespace yeecho::fdtd {

/// Whether the density jumps between two nodes.
bool has_jumps(const Plan& plan);

class ErrorCause {
 public:
  /// All four must outlive it. The solver solves the plan's experiment on the backend. It is
  /// named as a way out only if one `can_freeze` the plasma.
  ErrorCause(const Plan& plan, const frequency::SlabSolver& solver,
             const frequency::Backend& backend, const Progress& progress, bool can_freeze)
      : plan_(plan),
        solver_(solver),
        backend_(backend),
        progress_(progress),
        can_freeze_(can_freeze) {}

  /// From the error of the grid in the plasma of the moment of the largest error.
  [[nodiscard]] std::string when_frozen(const LargestError& largest) const;

  /// For the `change` that a refinement of everything made. It refines one thing at a time.
  [[nodiscard]] std::string by_running(const SecondRun& second, const Refinement& all,
                                       const LargestError& change) const;

  /// For an error that a refinement of everything leaves as it is.
  [[nodiscard]] std::string in_both_runs(const LargestError& largest) const;

 private:
  [[nodiscard]] const char* other_solver() const;
  [[nodiscard]] std::string ringing() const;
  [[nodiscard]] std::string absorber() const;
  [[nodiscard]] std::string coarse_grid() const;
  /// Nothing unless detail between the nodes explains much of this error of the grid.
  [[nodiscard]] std::optional<std::string> hidden_detail(const LargestError& of_grid) const;
  [[nodiscard]] bool reaches_absorber(const LargestError& largest) const;

  const Plan& plan_;
  const frequency::SlabSolver& solver_;
  const frequency::Backend& backend_;
  const Progress& progress_;
  bool can_freeze_;
};

}  // namespace yeecho::fdtd
