#include "solver/fdtd/run/simulate.hpp"

#include <algorithm>

#include <cmath>

#include "solver/core/stopwatch.hpp"
#include "solver/fdtd/run/batch_check.hpp"
#include "solver/fdtd/run/simulation.hpp"

namespace yeecho::fdtd {
namespace {

template <class Work>
double seconds_for(const Work& work) {
  const Stopwatch stopwatch;
  work();
  return stopwatch.seconds();
}

}  // namespace

std::vector<Result> simulate(std::span<const Plan> plans, const Backend& backend,
                             const Observer& observer, int check_threads) {
  std::vector<const Problem*> problems;
  for (const Plan& plan : plans) problems.push_back(&plan.problem);
  std::vector<Result> results;
  bool going = true;
  while (results.size() < plans.size()) {
    const std::size_t first = results.size();
    const std::size_t count = backend.room_for(std::span(problems).subspan(first));
    CaseRun::SnapshotSink sink;
    if (observer.snapshot) {
      sink = [&](std::size_t index, const Snapshot& snapshot) {
        observer.snapshot(first + index, snapshot);
      };
    }
    Simulation simulation(plans.subspan(first, count), backend, sink);
    while (going && simulation.running()) {
      simulation.advance();
      const double done =
          static_cast<double>(first) + static_cast<double>(count) * simulation.fraction_done();
      going = !observer.progress || observer.progress(done / static_cast<double>(plans.size()));
    }
    for (std::size_t index = 0; index < count; ++index) results.push_back(simulation.result(index));
  }
  check_results(plans, results, backend, check_threads, Progress(observer.progress).part(1, 1));
  return results;
}

double predict_seconds(const Plan& plan, const Backend& backend, std::size_t copies) {
  Plan still = plan;
  still.schedule.snapshot_steps.clear();
  still.schedule.density_update_interval = 0;
  const Problem* const one[] = {&plan.problem};
  const std::vector<Plan> batch(std::max(copies, backend.room_for(one)), still);
  Simulation simulation(batch, backend);

  // The first step blocks are short and cold, so the fastest one is nearest the truth.
  const std::int64_t interval = plan.schedule.density_update_interval;
  constexpr double timing_seconds = 0.05;
  double per_step = HUGE_VAL;
  for (double spent = 0; spent < timing_seconds && simulation.running();) {
    const std::int64_t before = simulation.steps();
    const double took = seconds_for([&] {
      simulation.advance(interval == 0 ? 4 * std::int64_t{longest_step_block} : interval);
    });
    per_step = std::min(per_step, took / static_cast<double>(simulation.steps() - before));
    spent += took;
  }
  const auto steps = static_cast<double>(plan.schedule.expected_steps);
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

}  // namespace yeecho::fdtd
