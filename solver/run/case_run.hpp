#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "solver/backends/backend.hpp"
#include "solver/run/changing_medium.hpp"
#include "solver/run/recording.hpp"

namespace yeecho {

/// One case's side of a running batch: its source, receiver, plasma and snapshots.
class CaseRun {
 public:
  using SnapshotSink = std::function<void(std::size_t, const Snapshot&)>;

  /// The case is the stepper's problem `index`. The plan and the stepper must outlive this.
  CaseRun(const Plan& plan, Stepper& stepper, std::size_t index, bool media_ahead);

  [[nodiscard]] bool running() const;
  [[nodiscard]] std::int64_t steps() const { return steps_; }
  /// The soonest step at which it can end.
  [[nodiscard]] std::int64_t horizon() const;
  /// The next step at which stepping must pause for it.
  [[nodiscard]] std::int64_t next_event() const;

  void take_due_snapshots(const SnapshotSink& sink);
  /// Replaces the plasma if that is due.
  void update_medium();

  /// The signals of the next `count` steps: for the stepper to fill in, and `absorb` to read.
  /// Two stretches may be open at once, and `absorb` takes the older.
  [[nodiscard]] PortSignals open_stretch(std::size_t count);
  void absorb();

  /// `interrupted` if it is still running. It is not verified.
  [[nodiscard]] Result result() const;

 private:
  struct Stretch {
    std::vector<double> launched;  ///< Before it, and after each of its steps.
    std::vector<double> launched_mean;
    std::vector<double> ez;
    std::vector<double> ey;
  };

  void take(Stretch& stretch);
  /// The case's own faults end it alone.
  void unless_it_fails(const std::function<void()>& work);

  const Plan& plan_;
  Stepper& stepper_;
  std::size_t index_;
  std::unique_ptr<Recording> recording_;
  std::unique_ptr<ChangingMedium> medium_;
  std::optional<DensitySampler> snapshot_density_;
  std::int64_t steps_ = 0;
  std::size_t snapshots_taken_ = 0;
  std::optional<std::string> failure_;

  Stretch older_;
  Stretch newer_;
  int open_ = 0;
};

}  // namespace yeecho
