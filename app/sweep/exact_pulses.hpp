#pragma once

#include <memory>
#include <span>

#include "app/sweep/runner.hpp"
#include "solver/fdtd/plan/exact_pulse.hpp"

namespace yeecho {

/// Whether the sweep has so many static pulses in ensembles that a GPU should solve them.
bool needs_gpu_for_check(const Preflight& preflight);

/// One worker's way to give a batch its exact reflections before it is stepped, an ensemble at a
/// time.
class ExactPulses {
 public:
  /// The sweep must outlive it.
  explicit ExactPulses(const Sweep& sweep);

  /// `plans` are those of `cases`. A plan that is not solved, because its plasma is not valid or
  /// because of a stop, is left to its self-check. Throws RunError if the GPU fails.
  void solve(std::span<const std::size_t> cases, std::span<const fdtd::Plan> plans,
             const Progress& progress);

 private:
  void solve_ensemble(std::size_t ensemble, std::span<const fdtd::Plan* const> plans,
                      const Progress& progress);

  const Sweep& sweep_;
  std::unique_ptr<frequency::Backend> cpu_;
  /// The next batch is mostly of the same ensemble, so the last solver is kept.
  std::unique_ptr<fdtd::EnsembleSolver> solver_;
  std::pair<std::size_t, const frequency::Backend*> solver_is_for_{0, nullptr};
};

}  // namespace yeecho
