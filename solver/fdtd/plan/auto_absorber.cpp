#include "solver/fdtd/plan/auto_absorber.hpp"

#include <algorithm>
#include <cmath>

#include "solver/fdtd/grid/absorber.hpp"
#include "solver/fdtd/grid/cell_averages.hpp"
#include "solver/plasma/density_sampler.hpp"

namespace yeecho::fdtd {

double choose_absorber(const Plan& plan) {
  constexpr int later_moments = 8;
  const double harmless = plan.numerics.tolerance / (plan.numerics.is_auto ? 10 : 100);
  const double dt = plan.schedule.dt;
  const Plasma& plasma = plan.experiment.plasma;
  GridDesign design = plan.design;
  design.last_density.reset();
  // A steady tone fills only a little of its receiver's band.
  for (std::size_t k = 0; k < design.occupied.size(); ++k) {
    const double frequency = plan.experiment.waveform().tones()[k].start;
    design.occupied[k] = {frequency - plan.shift, frequency + plan.shift};
  }
  double index = index_of_shortest_absorber(plan.problem, plan.plasma(), design, dt, harmless);
  if (!changes(plasma) || index == design.least_index) return index;

  DensitySampler sampler(plasma, plan.plasma().x);
  CellAverages averages(plasma, plan.plasma(), design);
  Problem frozen = plan.problem;
  const DensityScale scale(plan.plasma(), design, dt, frozen.nodes());
  const double end = plan.experiment.last_start() + plan.timeline.record_end;
  for (const double time : probe_times(end, later_moments)) {
    const auto density = sampler.if_finite(time);
    if (!density || index == design.least_index) return design.least_index;
    frozen.wp_dt_squared = scale(averages(*density, time));
    design.last_density = {density->back(), density->back()};
    index =
        std::min(index, index_of_shortest_absorber(frozen, plan.plasma(), design, dt, harmless));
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
