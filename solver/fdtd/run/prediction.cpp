#include "solver/fdtd/run/prediction.hpp"

#include <algorithm>
#include <cmath>

#include "solver/core/stopwatch.hpp"
#include "solver/fdtd/plan/resolution.hpp"
#include "solver/fdtd/run/self_check.hpp"
#include "solver/fdtd/run/simulation.hpp"
#include "solver/fdtd/segments/segmented_runs.hpp"

namespace yeecho::fdtd {
namespace {

template <class Work>
double seconds_for(const Work& work) {
  const Stopwatch stopwatch;
  work();
  return stopwatch.seconds();
}

/// For each of `copies` such plans in one batch.
double pulse_seconds(const Plan& plan, const Backend& backend, std::size_t copies) {
  Plan still = plan;
  still.schedule.density_update_interval = 0;
  const Problem* const one[] = {&plan.problem};
  const std::vector<const Plan*> batch(std::max(copies, backend.room_for(one)), &still);
  Simulation simulation(batch, backend);

  // The first step blocks are short and cold, so the fastest one is nearest the truth.
  const std::int64_t interval = plan.schedule.density_update_interval;
  const auto steps = static_cast<double>(plan.schedule.expected_steps);
  double per_step = HUGE_VAL;
  // A busy machine slows a short trial by chance, so a long run is timed for longer.
  const auto timing_seconds = [&] { return std::clamp(steps * per_step / 50, 0.05, 0.5); };
  for (double spent = 0; spent < timing_seconds() && simulation.running();) {
    const std::int64_t before = simulation.steps();
    const double took = seconds_for([&] {
      simulation.advance(interval == 0 ? 4 * std::int64_t{longest_step_block} : interval);
    });
    per_step = std::min(per_step, took / static_cast<double>(simulation.steps() - before));
    spent += took;
  }
  double seconds = steps * per_step / static_cast<double>(batch.size());

  if (interval != 0) {
    DensitySampler sampler(plan.experiment.plasma, plan.plasma().x);
    double per_update = HUGE_VAL;
    for (int round = 0; round < 3; ++round) {
      per_update =
          std::min(per_update, seconds_for([&] { simulation.set_density(0, sampler.at(0)); }));
    }
    seconds += per_update * (steps - static_cast<double>(plan.schedule.lead_steps)) /
               static_cast<double>(interval);
  }
  if (const std::size_t snapshots = plan.schedule.snapshot_steps.size()) {
    seconds += static_cast<double>(snapshots) * seconds_for([&] { return simulation.fields(0); });
  }
  return seconds;
}

}  // namespace

std::int64_t steps_with_ringing(const Plan& plan, const Backend& backend,
                                const Progress& progress) {
  const Schedule& schedule = plan.schedule;
  if (schedule.most_steps == schedule.expected_steps) return schedule.expected_steps;
  const bool has_spare_cells =
      !plan.numerics.is_auto && plan.cells() > generous_cells(plan.experiment);
  Plan trial = has_spare_cells ? make_plan(plan.experiment,
                                           {.is_auto = true, .tolerance = plan.numerics.tolerance},
                                           plan.design.precision)
                               : plan;
  trial.design.tolerated_echo = plan.design.tolerated_echo;
  Simulation simulation({&trial}, backend);
  while (simulation.running() && progress.goes_on(0)) simulation.advance();
  const double length = static_cast<double>(simulation.result(0).steps) * trial.schedule.dt;
  simulation.finish();
  return std::clamp<std::int64_t>(std::llround(length / schedule.dt), schedule.expected_steps,
                                  schedule.most_steps);
}

double predict_seconds(const Task& task, const Backend& backend, std::size_t copies, int threads) {
  constexpr double trial_seconds = 1;
  const Stopwatch stopwatch;
  Plan plan = *task.plan;
  plan.schedule.expected_steps = steps_with_ringing(
      plan, backend, Progress([&](double) { return stopwatch.seconds() < trial_seconds; }));
  const double stepping = task.segments ? predict_seconds(*task.segments, backend, threads, copies)
                                        : pulse_seconds(plan, backend, copies);
  if (copies > 1) return stepping;  // A sweep checks its cases together, or while others step.
  const double checking =
      SelfCheck(plan, backend, threads).predict_seconds(stepping / run_cost(plan));
  return backend.is_accelerator() && task.segments ? std::max(stepping, checking)
                                                   : stepping + checking;
}

}  // namespace yeecho::fdtd
