#pragma once

#include <future>

#include "solver/fdtd/plan/plasma_updates.hpp"

namespace yeecho::fdtd {

/// Hands an unbroken run its PlasmaUpdates, each at its step.
class DensityUpdates {
 public:
  /// With `in_background`, another thread prepares the next update while the backend steps.
  DensityUpdates(const Plan& plan, bool in_background);

  /// The step count at which the next update is due.
  [[nodiscard]] std::int64_t due() const { return due_; }

  /// What the stepper needs of one update.
  struct NewPlasma {
    std::vector<double> wp_dt_squared;
    std::int64_t filter_interval = 0;  ///< The longest that this plasma allows; 0 if it needs none.
  };
  /// The next update. Throws RunError for a density that is not finite or too high.
  NewPlasma take();

  [[nodiscard]] Warnings warnings() const { return suddenness_.warnings(schedule_); }

 private:
  void request();

  const Schedule& schedule_;
  bool in_background_;
  PlasmaUpdates updates_;
  std::int64_t due_ = 0;
  Suddenness suddenness_;        ///< Of the updates that were taken.
  std::future<NewPlasma> next_;  ///< Last, so that it ends before what it uses.
};

}  // namespace yeecho::fdtd
