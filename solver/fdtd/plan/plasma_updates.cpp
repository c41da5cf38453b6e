#include "solver/fdtd/plan/plasma_updates.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "solver/core/errors.hpp"
#include "solver/fdtd/grid/filter_interval.hpp"

namespace yeecho::fdtd {

void check_density(const Plan& plan, std::span<const double> density, double time) {
  const auto above = std::ranges::find_if(density, [&](double n) { return n > plan.max_density; });
  if (above == density.end()) return;
  throw RunError("plasma.max_density_m3",
                 fmt::format("the density passed {:.4g} at t = {:.4g} s, x = {:.4g} m, and peaks "
                             "at {:.4g}; set it above the highest density of the run",
                             plan.max_density, time, plan.plasma().x[above - density.begin()],
                             std::ranges::max(density)));
}

void Suddenness::take(const Suddenness& other) {
  slope = std::max(slope, other.slope);
  if (other.curvature <= curvature) return;
  curvature = other.curvature;
  time = other.time;
}

std::optional<double> Suddenness::sudden_change() const {
  // For an oscillation the ratio is its phase advance in one interval, which the plan keeps to 0.1.
  constexpr double sudden = 0.7;
  return curvature > sudden * slope ? std::optional(time) : std::nullopt;
}

PlasmaUpdates::PlasmaUpdates(const Plan& plan)
    : plan_(plan),
      last_sample_time_(plan.experiment.waveform().pulse() != nullptr
                            ? HUGE_VAL
                            : plan.experiment.last_start() +
                                  static_cast<double>(plan.timeline.samples - 1) /
                                      plan.timeline.sample_rate),
      sampler_(plan.experiment.plasma, plan.plasma().x),
      averages_(plan.experiment.plasma, plan.plasma(), plan.design),
      scale_(plan.plasma(), plan.design, plan.schedule.dt, plan.problem.nodes()) {
  sampler_.background(0);  // Copies then share it.
}

PlasmaUpdates PlasmaUpdates::starting_at(double start_time) const {
  PlasmaUpdates copy = *this;
  copy.start_time_ = start_time;
  return copy;
}

double PlasmaUpdates::time_of(std::int64_t first_step) const {
  const Schedule& schedule = plan_.schedule;
  const double end = schedule.time(first_step + schedule.density_update_interval);
  return std::max(start_time_ + (schedule.time(first_step) + end) / 2, 0.0);
}

std::vector<double> PlasmaUpdates::checked_density(double time) {
  std::vector<double> density = sampler_.at(time);
  check_density(plan_, density, time);
  return density;
}

std::vector<double> PlasmaUpdates::at(std::int64_t first_step) {
  const double time = time_of(first_step);
  return scale_(averages_(checked_density(time), time));
}

std::vector<double> PlasmaUpdates::next(std::int64_t first_step) {
  const double time = time_of(first_step);
  const std::int64_t following = first_step + plan_.schedule.density_update_interval;
  if (std::exchange(next_step_, following) != first_step) last_ = before_last_ = {};
  // The receiver's filter runs on past its last sample, where the plasma need not be defined.
  const bool past_the_end = time > last_sample_time_;
  std::vector<double> density;
  try {
    density = checked_density(time);
    defined_at_ = time;
  } catch (const RunError&) {
    if (!past_the_end) throw;
    if (last_.empty()) defined_at_ = last_sample_time_;
    density = last_.empty() ? checked_density(defined_at_) : last_;
  }

  Suddenness now{.time = time};
  constexpr std::size_t stride = 7;  // Enough for a norm, in a fraction of the time.
  for (std::size_t i = 0; i < before_last_.size() && !past_the_end; i += stride) {
    now.slope += std::abs(density[i] - last_[i]) + 1e-12 * density[i];
    now.curvature += std::abs(density[i] - 2 * last_[i] + before_last_[i]);
  }
  suddenness_.take(now);
  // A plasma that starts to move at t = 0 does not count as sudden.
  if (time > 0) before_last_ = std::exchange(last_, density);
  return scale_(averages_(std::move(density), defined_at_));
}

std::optional<std::vector<double>> PlasmaUpdates::frozen_at(double time) {
  auto density = sampler_.if_finite(time);
  return density ? std::optional(scale_(averages_(std::move(*density), time))) : std::nullopt;
}

std::int64_t PlasmaUpdates::filter_interval(std::span<const double> wp_dt_squared) const {
  return fdtd::filter_interval(
      plan_.problem, wp_dt_squared,
      filter_need(plan_.design, plan_.schedule.dt, true, plan_.schedule.most_steps));
}

}  // namespace yeecho::fdtd
