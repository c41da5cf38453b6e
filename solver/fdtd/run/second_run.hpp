#pragma once
// Checks a small run by running it again, where the frequency-domain solution cannot.

#include <optional>

#include "solver/core/progress.hpp"
#include "solver/fdtd/backends/backend.hpp"
#include "solver/fdtd/plan/plan.hpp"
#include "solver/signal/result.hpp"

namespace yeecho::fdtd {

/// How many times finer a second run is than the first, in each thing that causes an error.
struct Refinement {
  double cells = 1;
  double wait = 1;  ///< The time that tones run before t = 0, or that a pulse runs after it.
  double density_updates = 1;
};

/// Costs are counted in updates of one node with the O-mode equations. These are the costs of one
/// value of a changing density,
inline constexpr double density_cost = 300;
/// and the most that a second run may cost, which is some seconds of a core.
inline constexpr double most_second_cost = 5e10;

/// The plan of a refined run, if the first took so many steps. If that is not known, a pulse runs
/// until its echo is over. Throws InputError if the case cannot run so.
Plan refined(const Plan& plan, std::optional<std::int64_t> steps, const Refinement& refinement);

/// About what a refined run costs, if the first took so many steps.
double cost_of(const Plan& plan, std::int64_t steps, const Refinement& refinement);

/// The best refinement of everything at once that is cheap, if there is one.
std::optional<Refinement> cheap_refinement(const Plan& plan, std::int64_t steps);

/// Compares a complete result with other runs of its case. Each call throws Stopped.
class SecondRun {
 public:
  /// All four must outlive it.
  SecondRun(const Plan& plan, const Result& first, const Backend& backend, const Progress& progress)
      : plan_(plan), first_(first), backend_(backend), progress_(progress) {}

  /// The largest distance from a refined run; nothing if that run is refused or fails.
  [[nodiscard]] std::optional<LargestError> change_with(const Refinement& refinement) const;

  /// The largest noticeable part of the echo that the receiver's filter took, from a run of each
  /// tone with a faster receiver. It is nothing if those runs are too costly, or fail.
  [[nodiscard]] std::optional<LargestError> filtered_out() const;

 private:
  [[nodiscard]] std::optional<Result> run(Plan plan) const;

  const Plan& plan_;
  const Result& first_;
  const Backend& backend_;
  const Progress& progress_;
};

}  // namespace yeecho::fdtd
