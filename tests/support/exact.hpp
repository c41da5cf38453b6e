#pragma once
// The frequency-domain solver, as a test's reference.

#include "solver/frequency/slab_solver.hpp"

namespace yeecho::tests {

class Exact {
 public:
  explicit Exact(Experiment experiment, double error_allowed = 1e-6)
      : experiment_(std::move(experiment)),
        solver_(experiment_, preview_, *backend_, {error_allowed}) {}

  [[nodiscard]] const frequency::SlabSolver& solver() const { return solver_; }

  [[nodiscard]] FrozenSolution solution(double frequency, double time = 0) const {
    const FrozenCase one_case{frequency, time};
    return solver_.solve({&one_case, 1}, Slopes::yes, Progress()).front();
  }
  [[nodiscard]] Response reflection(double frequency) const {
    return solution(frequency).echo.value;
  }

 private:
  Experiment experiment_;
  Preview preview_ = preview(experiment_, 4001);
  std::unique_ptr<frequency::Backend> backend_ = frequency::make_cpu_backend();
  frequency::SlabSolver solver_;
};

}  // namespace yeecho::tests
