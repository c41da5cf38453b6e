#include "solver/run/changing_medium.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "solver/model/errors.hpp"

namespace yeecho {

void check_density(const Plan& plan, std::span<const double> density, double time) {
  const auto above = std::ranges::find_if(density, [&](double n) { return n > plan.max_density; });
  if (above == density.end()) return;
  throw RunError(fmt::format(
      "plasma.max_density_m3: the density passed {:.4g} at t = {:.4g} s, x = {:.4g} m, and peaks "
      "at "
      "{:.4g}; set it above the highest density of the run",
      plan.max_density, time, plan.plasma.x[above - density.begin()], std::ranges::max(density)));
}

ChangingMedium::ChangingMedium(const Plan& plan, bool ahead)
    : plan_(plan),
      policy_(ahead ? std::launch::async : std::launch::deferred),
      sampler_(plan.spec.plasma, plan.plasma.x),
      scale_(plan.plasma, plan.schedule.dt, plan.problem.nodes()),
      // The first hold whose middle is after t = 0.
      due_((plan.schedule.lead_steps + (plan.schedule.hold_steps + 1) / 2) /
           plan.schedule.hold_steps * plan.schedule.hold_steps) {
  request();
}

void ChangingMedium::request() { next_ = std::async(policy_, &ChangingMedium::make, this, due_); }

std::vector<double> ChangingMedium::take() {
  Medium medium = next_.get();
  steepest_ = std::max(steepest_, medium.slope);
  if (medium.curvature > sharpest_) {
    sharpest_ = medium.curvature;
    sharpest_time_ = medium.time;
  }
  due_ += plan_.schedule.hold_steps;
  request();
  return std::move(medium.plasma);
}

ChangingMedium::Medium ChangingMedium::make(std::int64_t first_step) {
  const Schedule& schedule = plan_.schedule;
  const double time =
      (schedule.time(first_step) + schedule.time(first_step + schedule.hold_steps)) / 2;
  // The receiver's filter runs on past its last sample, where the user vouches for nothing.
  const bool past_the_end = !std::holds_alternative<Pulse>(plan_.spec.source.signal) &&
                            time * schedule.sample_rate > static_cast<double>(schedule.samples - 1);
  std::vector<double> density;
  try {
    density = sampler_.at(time);
    check_density(plan_, density, time);
  } catch (const RunError&) {
    if (!past_the_end || last_.empty()) throw;
    density = last_;
  }

  Medium medium{scale_(density), time};
  constexpr std::size_t stride = 7;  // Enough for a norm, in a fraction of the time.
  for (std::size_t i = 0; i < before_last_.size() && !past_the_end; i += stride) {
    medium.slope += std::abs(density[i] - last_[i]) + 1e-12 * density[i];
    medium.curvature += std::abs(density[i] - 2 * last_[i] + before_last_[i]);
  }
  before_last_ = std::exchange(last_, std::move(density));
  return medium;
}

std::optional<std::string> ChangingMedium::warning() const {
  // For a mode the ratio is the angle through which it turns in one hold. The plan keeps it to 0.1.
  if (sharpest_ <= 0.7 * steepest_) return std::nullopt;
  return fmt::format(
      "plasma: near t = {:.4g} s the density changes too fast to follow, for it is held {:.3g} s "
      "at a time; "
      "smooth it, or raise output.sample_rate_hz",
      sharpest_time_, static_cast<double>(plan_.schedule.hold_steps) * plan_.schedule.dt);
}

}  // namespace yeecho
