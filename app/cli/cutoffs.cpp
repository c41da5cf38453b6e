#include "app/cli/cutoffs.hpp"

#include <fmt/core.h>

#include <limits>

#include "app/cli/planning.hpp"

namespace yeecho {

Exit cutoffs_command(const CaseOptions& options) {
  const ConfigFile file = options.read();
  const Plan plan = plan_config(file.single(), file.name(), options.backend.precision);
  const Optics optics(plan.plasma, plan.spec.grid.far_end);
  constexpr double none = std::numeric_limits<double>::quiet_NaN();
  fmt::print("frequency_hz,x_m,group_delay_s\n");
  for (const Ray& rough : plan.rays) {  // The plan traces them on fewer nodes.
    const Ray ray = optics.trace(plan.mode, rough.frequency);
    const bool turns = ray.turn == Turn::cutoff;
    fmt::print("{},{},{}\n", ray.frequency, turns ? ray.position : none, turns ? ray.delay : none);
  }
  return Exit::done;
}

}  // namespace yeecho
