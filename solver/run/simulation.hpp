#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "solver/run/case_run.hpp"

namespace yeecho {

/// A batch on its way, in lockstep. A case that has ended drops out.
class Simulation {
 public:
  /// The plans and the backend must outlive it.
  Simulation(std::span<const Plan> plans, const Backend& backend, CaseRun::SnapshotSink sink = {});

  [[nodiscard]] bool running() const;
  [[nodiscard]] std::int64_t steps() const { return steps_; }
  [[nodiscard]] double fraction_done() const;

  /// Takes one stretch of at most `most` steps, which lasts about a tenth of a second at most.
  void advance(std::int64_t most = longest_stretch);

  /// What a case has recorded so far; see CaseRun::result.
  [[nodiscard]] Result result(std::size_t index) const;

  // For a caller that drives the case itself; see Control::caller.
  [[nodiscard]] Snapshot fields(std::size_t index);
  void set_fields(std::size_t index, const Snapshot& fields);
  /// One value a cell. Throws RunError if one is above the plan's `max_density`.
  void set_density(std::size_t index, std::span<const double> density);

 private:
  [[nodiscard]] std::int64_t next_stretch(std::int64_t most) const;
  void take_stretch(std::int64_t most);

  std::span<const Plan> plans_;
  CaseRun::SnapshotSink sink_;
  std::unique_ptr<Stepper> stepper_;
  std::vector<CaseRun> runs_;
  std::int64_t steps_ = 0;
  double stretch_updates_;  ///< The cell updates that fit in one stretch's time.
  SharedClock& clock_;
  double seconds_ = 0;
};

}  // namespace yeecho
