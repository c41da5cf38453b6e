#pragma once

#include <functional>
#include "solver/fdtd/plan/plan.hpp"
#include "solver/plasma/density_sampler.hpp"
#include "solver/signal/result.hpp"

namespace yeecho::fdtd {

/// The fields of a state on the grid, along the user's axes. Throws RunError if one is not finite.
Snapshot snapshot_of(const State& state, const Plan& plan, std::int64_t steps);

/// Puts a snapshot's E and B into a state. The electrons and the absorber keep theirs.
void put_fields(const Snapshot& fields, const Plan& plan, State& state);

/// Hands a run's snapshots to a sink, in their order.
class SnapshotFeed {
 public:
  using Sink = std::function<void(const Snapshot&)>;

  /// The plan must outlive it. Without a sink, no snapshot is ever due.
  SnapshotFeed(const Plan& plan, Sink sink) : plan_(plan), sink_(std::move(sink)) {}

  /// The step of the next snapshot, or one that no run reaches.
  [[nodiscard]] std::int64_t due() const;

  /// Takes the state at that step. Returns why the case fails, if a value is not finite.
  [[nodiscard]] std::optional<RunError> take(const State& state);

 private:
  const Plan& plan_;
  Sink sink_;
  std::size_t taken_ = 0;
  std::optional<DensitySampler> density_;
};

}  // namespace yeecho::fdtd
