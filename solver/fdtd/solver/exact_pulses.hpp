#pragma once

#include <mutex>

#include "solver/fdtd/plan/exact_pulse.hpp"
#include "solver/fdtd/solver/fdtd_plan.hpp"

namespace yeecho::fdtd {

/// Gives the static pulses of a batch their exact reflections before they are stepped, an ensemble
/// at a time. Threads may share it.
class ExactPulses {
 public:
  /// `gpu` is null, or a backend for large ensembles.
  explicit ExactPulses(std::unique_ptr<frequency::Backend> gpu) : gpu_(std::move(gpu)) {}

  [[nodiscard]] bool has_gpu() const { return gpu_ != nullptr; }
  void set_threads(int threads) { cpu_->set_threads(threads); }

  /// A plan that is not solved, because its plasma is not valid or because of a stop, is left to
  /// its self-check. Throws RunError if the GPU fails.
  void solve(std::span<const FdtdPlan* const> plans, const Progress& progress) const;

 private:
  void solve_ensemble(std::size_t ensemble, std::span<const Plan* const> plans,
                      const Progress& progress) const;

  std::unique_ptr<frequency::Backend> gpu_;
  std::unique_ptr<frequency::Backend> cpu_ = frequency::make_cpu_backend();
  /// The next batch is mostly of the same ensemble, so the last solver is kept.
  mutable std::mutex mutex_;
  mutable std::shared_ptr<const EnsembleSolver> last_;
  mutable std::pair<std::size_t, const frequency::Backend*> last_is_for_{0, nullptr};
};

}  // namespace yeecho::fdtd
