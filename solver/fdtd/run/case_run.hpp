#pragma once

#include <limits>
#include <memory>
#include <optional>

#include "solver/fdtd/backends/backend.hpp"
#include "solver/fdtd/plan/plasma_updates.hpp"
#include "solver/fdtd/plan/snapshots.hpp"
#include "solver/fdtd/run/recording.hpp"

namespace yeecho::fdtd {

/// One case's side of a running batch: its source, receiver, plasma and snapshots.
class CaseRun {
 public:
  /// The case is the stepper's problem `index`. The plan and the stepper must outlive this.
  CaseRun(const Plan& plan, Stepper& stepper, std::size_t index, SnapshotFeed::Sink sink);

  [[nodiscard]] bool running() const;
  [[nodiscard]] std::int64_t steps() const { return steps_; }
  /// The earliest step at which the case can end.
  [[nodiscard]] std::int64_t earliest_end() const;
  /// The next step at which stepping must pause for it.
  [[nodiscard]] std::int64_t next_event() const;

  void take_due_snapshots();
  /// Replaces the density if that is due.
  void update_density();
  /// From now on the upper-hybrid filter runs at least every `interval` steps; 0 asks for nothing.
  /// The interval never grows, because ripples outlast the layer that made them.
  void require_filter(std::int64_t interval);

  /// Opens a block of the next `count` steps, whose signals the stepper fills in. Two blocks may be
  /// open at once.
  [[nodiscard]] PortSignals open_block(std::size_t count);
  /// Checks and records the signals of the oldest open block.
  void record_block();

  /// `interrupted` if it is still running. It is not verified.
  [[nodiscard]] Result result() const;

 private:
  struct StepBlock {
    std::vector<double> launched;  ///< Before the block and after each step of the source.
    std::vector<double> launched_mean;
    std::vector<double> ez;
    std::vector<double> ey;
  };

  void record(StepBlock& block);
  const Plan& plan_;
  Stepper& stepper_;
  std::size_t index_;
  std::int64_t filter_interval_ = plan_.problem.filter_interval;
  std::unique_ptr<Recording> recording_;
  std::unique_ptr<PlasmaUpdates> updates_;  ///< Null for a static plasma.
  std::int64_t next_update_ = std::numeric_limits<std::int64_t>::max();
  SnapshotFeed snapshots_;
  std::int64_t steps_ = 0;
  std::optional<RunError> failure_;

  StepBlock older_;
  StepBlock newer_;
  int open_ = 0;
};

}  // namespace yeecho::fdtd
