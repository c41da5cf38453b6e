#include "app/cli/check.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "app/cli/planning.hpp"
#include "app/cli/sweep.hpp"
#include "io/hdf5/result_file.hpp"
#include "solver/run/simulate.hpp"

namespace yeecho {
namespace {

void describe_plan(const Plan& plan, const Console& console) {
  const Schedule& schedule = plan.schedule;
  console.summary("grid", describe_grid(plan));
  console.summary("time step", fmt::format("{}; about {} steps, to t = {}",
                                           format_si(schedule.dt, "s"), schedule.expected_steps,
                                           format_si(schedule.time(schedule.expected_steps), "s")));
  const std::size_t shown = std::min<std::size_t>(plan.rays.size(), 5);
  const char* topic = plan.mode == Mode::o ? "O mode" : "X mode";
  for (std::size_t i = 0; i < shown; ++i) {
    const Ray& ray = plan.rays[shown == 1 ? 0 : i * (plan.rays.size() - 1) / (shown - 1)];
    console.summary(i == 0 ? topic : "", describe_ray(ray, plan));
  }
}

}  // namespace

Exit check_command(const CaseOptions& options, const Console& console) {
  const ConfigFile file = options.read();
  if (file.is_sweep()) return check_sweep(file, options.backend, console);
  const Plan plan = plan_config(file.single(), file.name(), options.backend.precision);
  const double bytes = result_bytes(plan);
  require_within_limit(file.name(), bytes, smaller_result_advice);
  console.warn(plan.warnings);
  const auto backend = announce(choose_backend(options.backend), console);
  describe_plan(plan, console);
  console.summary("cost", fmt::format("{:.3g} cell updates, about {} on {}",
                                      static_cast<double>(plan.cells()) *
                                          static_cast<double>(plan.schedule.expected_steps),
                                      format_duration(predict_seconds(plan, *backend)),
                                      describe_backend(*backend)));
  console.summary("output", "about " + format_bytes(bytes));
  return Exit::done;
}

}  // namespace yeecho
