#pragma once

#include <memory>

#include "solver/check/compare.hpp"
#include "solver/fdtd/backends/backend.hpp"
#include "solver/fdtd/plan/plan.hpp"
#include "solver/frequency/slab_solver.hpp"
#include "solver/signal/result.hpp"

namespace yeecho::fdtd {

/// The check of one run. It compares with the frequency-domain solver where that solver's own error
/// is small, and otherwise with a finer run.
class SelfCheck {
 public:
  /// The plan and the backend, which steps any finer run, must outlive it.
  SelfCheck(const Plan& plan, const Backend& backend, int threads)
      : plan_(plan), backend_(backend), solving_(frequency::make_cpu_backend(threads)) {}

  /// Solves what a receiver of tones should record. That needs only the plan, so a host can do it
  /// while a device steps. If it is left out, stopped or fails, `apply` does it.
  void prepare(const Progress& progress) noexcept;

  /// States the errors of a complete result. If it is stopped, the result counts as interrupted. It
  /// throws only if the device fails.
  void apply(Result& result, const Progress& progress);

  /// About the seconds that the check takes, if a unit of run_cost() takes `update_seconds`.
  [[nodiscard]] double predict_seconds(double update_seconds);

 private:
  /// Whether the frozen plasma's solution serves as the reference. If a changing plasma's result
  /// lies far from it, it does so only if the grid's error explains that.
  enum class Frozen { unfit, fit, explained_by_grid };

  const frequency::SlabSolver& solver();
  [[nodiscard]] bool has_stretches() const;
  [[nodiscard]] double affordable_moments();
  void solve_record(const Progress& progress);
  [[nodiscard]] bool has_exact_record() const;
  [[nodiscard]] bool expects_to_freeze();
  [[nodiscard]] Deviation from_frozen_plasma(const Result& result, const Progress& progress);
  [[nodiscard]] Frozen fitness_of(const Deviation& frozen, const Result& result,
                                  const Progress& progress);
  [[nodiscard]] Deviation from_finer_run(const Deviation& frozen, const Result& result,
                                         const Progress& progress) const;
  void compare_delays_closely(Result& result, Deviation& deviation, const Progress& progress);
  void divide_miss(Result& result, const Deviation& deviation, Frozen frozen,
                   const Progress& progress);

  const Plan& plan_;
  const Backend& backend_;
  std::unique_ptr<frequency::Backend> solving_;
  std::unique_ptr<frequency::SlabSolver> solver_;
  std::optional<std::vector<SolvedStretch>> stretches_;
};

}  // namespace yeecho::fdtd
