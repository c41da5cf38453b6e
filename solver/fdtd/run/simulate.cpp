#include "solver/fdtd/run/simulate.hpp"

#include <algorithm>
#include <cmath>

#include "solver/core/stopwatch.hpp"
#include "solver/fdtd/run/batch_check.hpp"
#include "solver/fdtd/run/simulation.hpp"
#include "solver/fdtd/run/snapshots.hpp"
#include "solver/signal/burst.hpp"

namespace yeecho::fdtd {
namespace {

template <class Work>
double seconds_for(const Work& work) {
  const Stopwatch stopwatch;
  work();
  return stopwatch.seconds();
}

/// The first of the plans is plan `offset` of the observer's batch.
void step_unbroken(std::span<const Plan> plans, std::size_t offset, const Backend& backend,
                   const Observer& observer, const Progress& progress, std::span<Result> results) {
  std::vector<const Problem*> problems;
  for (const Plan& plan : plans) problems.push_back(&plan.problem);
  bool going = true;
  for (std::size_t first = 0, count = 0; first < plans.size(); first += count) {
    count = backend.room_for(std::span(problems).subspan(first));
    CaseRun::SnapshotSink sink;
    if (observer.snapshot) {
      sink = [&](std::size_t index, const Snapshot& snapshot) {
        observer.snapshot(offset + first + index, snapshot);
      };
    }
    Simulation simulation(plans.subspan(first, count), backend, sink);
    while (going && simulation.running()) {
      simulation.advance();
      const double done =
          static_cast<double>(first) + static_cast<double>(count) * simulation.fraction_done();
      going = progress.goes_on(done / static_cast<double>(plans.size()));
    }
    for (std::size_t index = 0; index < count; ++index) {
      Result& result = results[first + index] = simulation.result(index);
      result.stepped_updates =
          result.steps * static_cast<std::int64_t>(plans[first + index].cells());
    }
  }
}

/// The same for plans that are cut in time.
void step_in_segments(std::span<const std::optional<Segments>> cuts, std::size_t offset,
                      const Backend& backend, int threads, const Observer& observer,
                      const Progress& progress, std::span<Result> results) {
  std::vector<SegmentedRun> runs;
  for (const std::optional<Segments>& segments : cuts) {
    SegmentedRun& run = runs.emplace_back(SegmentedRun{&segments.value(), {}, observer.store});
    if (!observer.snapshot) continue;
    run.snapshot = [&observer, &plan = *run.segments->plan, index = offset + runs.size() - 1](
                       std::int64_t step, const State& state) {
      Snapshot snapshot = snapshot_of(state, plan, step);
      if (changes(plan.experiment.plasma))
        snapshot.density = DensitySampler(plan.experiment.plasma, plan.plasma().x)
                               .at(std::max(snapshot.time, 0.0));
      observer.snapshot(index, snapshot);
    };
  }
  std::ranges::move(run_in_segments(runs, backend, threads, progress), results.begin());
}

/// The chirps that are copies of the first count as steps too.
void complete_burst(const Plan& plan, Result& result) {
  if (!result.reception || result.reception->channels.empty()) return;
  const std::int64_t stepped = std::ssize(result.reception->channels);
  label_burst(*result.reception, plan.experiment, plan.timeline.samples);
  result.steps *= std::ssize(result.reception->channels) / stepped;
}

}  // namespace

std::vector<Result> step(std::span<const Plan> plans, const Backend& backend,
                         const Observer& observer, int threads) {
  std::vector<std::optional<Segments>> cuts(plans.size());
  if (observer.segments != nullptr) {
    cuts.at(0) = *observer.segments;
  } else {
    std::ranges::transform(plans, cuts.begin(), cut_in_time);
  }
  const Progress progress(observer.progress);
  const auto share = [&](std::size_t k) {
    return static_cast<double>(k) / static_cast<double>(plans.size());
  };
  std::vector<Result> results(plans.size());

  // Neighbours of one kind are stepped together.
  for (std::size_t first = 0, end = 0; first < plans.size(); first = end) {
    while (end < plans.size() && cuts[end].has_value() == cuts[first].has_value()) ++end;
    const Progress part = progress.part(share(first), share(end));
    const std::span theirs = std::span(results).subspan(first, end - first);
    if (cuts[first]) {
      step_in_segments(std::span(cuts).subspan(first, end - first), first, backend, threads,
                       observer, part, theirs);
    } else {
      step_unbroken(plans.subspan(first, end - first), first, backend, observer, part, theirs);
    }
  }
  for (std::size_t index = 0; index < plans.size(); ++index)
    complete_burst(plans[index], results[index]);
  return results;
}

std::vector<Result> simulate(std::span<const Plan> plans, const Backend& backend,
                             const Observer& observer, int threads) {
  BatchCheck check(plans, backend, threads);
  std::vector<Result> results = step(plans, backend, observer, threads);
  check.judge(results, Progress(observer.progress).part(1, 1));
  return results;
}

double predict_seconds(const Plan& plan, const Backend& backend, std::size_t copies, int threads) {
  if (const std::optional<Segments> segments = cut_in_time(plan))
    return predict_seconds(*segments, backend, threads, copies);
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
