#include "solver/fdtd/run/density_updates.hpp"

#include "solver/core/threads.hpp"

namespace yeecho::fdtd {

DensityUpdates::DensityUpdates(const Plan& plan, bool in_background)
    : schedule_(plan.schedule), in_background_(in_background), updates_(plan) {
  // The first interval whose middle is after t = 0.
  const std::int64_t interval = schedule_.density_update_interval;
  due_ = (schedule_.lead_steps + (interval + 1) / 2) / interval * interval;
  request();
}

void DensityUpdates::request() {
  const auto work = [this, first_step = due_] {
    NewPlasma plasma{updates_.next(first_step)};
    plasma.filter_interval = updates_.filter_interval(plasma.wp_dt_squared);
    return plasma;
  };
  next_ =
      in_background_ ? in_background_if_possible(work) : std::async(std::launch::deferred, work);
}

DensityUpdates::NewPlasma DensityUpdates::take() {
  NewPlasma plasma = next_.get();
  suddenness_ = updates_.suddenness();
  due_ += schedule_.density_update_interval;
  request();
  return plasma;
}

}  // namespace yeecho::fdtd
