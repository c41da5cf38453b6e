#include "solver/fdtd/plan/auto_absorber.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "solver/fdtd/grid/absorber.hpp"
#include "solver/fdtd/plan/plasma_updates.hpp"

namespace yeecho::fdtd {

double choose_absorber(const Plan& plan) {
  constexpr int later_moments = 8;
  const double harmless = plan.numerics.tolerance / (plan.numerics.is_auto ? 10 : 100);
  GridDesign design = plan.design;
  // A steady tone fills only a little of its receiver's band.
  design.occupied = plan.experiment.waveform().bands_around_tones(plan.shift);
  const auto shortest = [&](const Problem& problem, double most_index) {
    return index_of_shortest_absorber(problem, plan.plasma(), design, plan.schedule.dt, harmless,
                                      most_index);
  };
  double index = shortest(plan.problem, 1);
  if (!changes(plan.experiment.plasma) || index == design.least_index) return index;

  PlasmaUpdates plasma(plan);
  Problem frozen = plan.problem;
  const double end = plan.experiment.last_start() + plan.timeline.record_end;
  for (const double time : probe_times(end, later_moments)) {
    auto wp_dt_squared = plasma.frozen_at(time);
    if (!wp_dt_squared || index == design.least_index) return design.least_index;
    frozen.wp_dt_squared = std::move(*wp_dt_squared);
    index = shortest(frozen, index);
  }
  return index;
}

double longer_absorber(const Plan& plan, double factor) {
  // An absorber for waves next to a cutoff is long already, so that one grows slowly, and at most
  // fourfold.
  const double index = plan.design.least_index;
  return std::max({index / (factor * factor),
                   std::min(index, usual_least_index) / std::sqrt(factor), usual_least_index / 4});
}

}  // namespace yeecho::fdtd
