#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "solver/fdtd/grid/cell_averages.hpp"
#include "solver/fdtd/plan/plan.hpp"
#include "solver/plasma/density_sampler.hpp"

namespace yeecho::fdtd {

/// Throws RunError, with the time and place, if a density is above what the time step allows for.
void check_density(const Plan& plan, std::span<const double> density, double time);

/// The largest first and second differences of the density, from update to update.
struct Suddenness {
  double slope = 0;
  double curvature = 0;
  double time = 0;  ///< Of that curvature.

  void take(const Suddenness& other);
  /// That time, if the density then changed much faster than the plan foresaw.
  [[nodiscard]] std::optional<double> sudden_change() const;
};

/// A changing plasma as a sequence of static ones. Each lasts one density update interval, and is
/// the plasma in the middle of that interval. Before t = 0 the plasma is the one at t = 0.
class PlasmaUpdates {
 public:
  /// The plan must outlive it.
  explicit PlasmaUpdates(const Plan& plan);

  /// A copy for the chirp of a burst that starts at this time. It shares the static profiles.
  [[nodiscard]] PlasmaUpdates starting_at(double start_time) const;

  /// The plasma's time for the update that starts at a step.
  [[nodiscard]] double time_of(std::int64_t first_step) const;

  /// w = (wp dt)² of that update. Throws RunError for a density that is not finite or too high.
  [[nodiscard]] std::vector<double> at(std::int64_t first_step);

  /// The same for updates that are taken one after another, which `suddenness` follows. After the
  /// last sample, a plasma that is not valid stays as it was.
  [[nodiscard]] std::vector<double> next(std::int64_t first_step);
  [[nodiscard]] const Suddenness& suddenness() const { return suddenness_; }

  /// w at any moment, however high; nothing if the density is not finite.
  [[nodiscard]] std::optional<std::vector<double>> frozen_at(double time);

  /// The longest that a plasma allows; 0 if it needs no upper-hybrid filter.
  [[nodiscard]] std::int64_t filter_interval(std::span<const double> wp_dt_squared) const;

 private:
  [[nodiscard]] std::vector<double> checked_density(double time);

  const Plan& plan_;
  double start_time_ = 0;
  double last_sample_time_;  ///< Infinite for a pulse.
  DensitySampler sampler_;
  CellAverages averages_;
  DensityScale scale_;
  std::int64_t next_step_ = 0;  ///< Of the update that follows `last_`.
  double defined_at_ = 0;       ///< The last time at which the plasma was valid.
  std::vector<double> last_;
  std::vector<double> before_last_;
  Suddenness suddenness_;
};

}  // namespace yeecho::fdtd
