#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <memory>
#include <span>
#include <vector>

#include "solver/fdtd/run/case_run.hpp"

namespace yeecho::fdtd {

/// A batch of pulses that are stepped together, or a case that a caller drives. A case that has
/// ended drops out.
class Simulation {
 public:
  /// The plans and the backend must outlive it. `sinks` is empty, or has one for each plan.
  Simulation(std::vector<const Plan*> plans, const Backend& backend,
             std::span<const SnapshotFeed::Sink> sinks = {});

  [[nodiscard]] bool running() const;
  [[nodiscard]] std::int64_t steps() const { return steps_; }
  [[nodiscard]] double fraction_done() const;

  /// Takes at most `most` steps, and pauses sooner for a snapshot, a density update, or after about
  /// a tenth of a second.
  void advance(std::int64_t most = std::numeric_limits<std::int64_t>::max());

  /// What a case has recorded so far; see CaseRun::result.
  [[nodiscard]] Result result(std::size_t index) const;

  /// Waits for a block that the device began before the run was seen to end. Call it last, since
  /// results can be taken meanwhile.
  void finish();

  // For a caller that drives the case itself; see Control::caller.
  [[nodiscard]] Snapshot fields(std::size_t index);
  void set_fields(std::size_t index, const Snapshot& fields);
  /// One value a cell. Throws RunError if one is above the plan's `max_density`.
  void set_density(std::size_t index, std::span<const double> density);

 private:
  /// The steps of the block that can follow the `started` steps, towards `end`. It is 0 while that
  /// depends on a block still under way.
  [[nodiscard]] std::int64_t next_block(std::int64_t started, std::int64_t end) const;
  void step_to_next_pause(std::int64_t most);
  void step_to(std::int64_t end);
  [[nodiscard]] std::vector<PortSignals> start_block(std::int64_t started, std::int64_t count);
  void finish_block(const std::vector<PortSignals>& ports);
  /// Makes the upper-hybrid filter run often enough for what a caller has set.
  void follow_caller(std::size_t index);

  /// What a caller has changed in one case.
  struct CallerChanges {
    bool fields = false;
    std::vector<double> wp_dt_squared;  ///< Empty while the density is the plan's.
  };

  std::vector<const Plan*> plans_;
  std::unique_ptr<Stepper> stepper_;
  std::vector<CaseRun> runs_;
  std::vector<CallerChanges> caller_changes_;
  std::int64_t steps_ = 0;
  /// Whether the host works while the device steps. In a sweep, other batches fill that time.
  bool pipelined_;
  bool shares_device_;  ///< With the other batches of a sweep.
  bool has_spare_block_ = false;
  double updates_between_pauses_;
  SharedClock& clock_;
  double seconds_ = 0;
};

inline std::vector<const Problem*> problems_of(std::span<const Plan* const> plans) {
  std::vector<const Problem*> problems(plans.size());
  std::ranges::transform(plans, problems.begin(), [](const Plan* plan) { return &plan->problem; });
  return problems;
}

}  // namespace yeecho::fdtd
