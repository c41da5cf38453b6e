#include "solver/fdtd/run/simulate.hpp"

#include <algorithm>
#include <atomic>
#include <deque>

#include "solver/core/threads.hpp"
#include "solver/fdtd/run/self_check.hpp"
#include "solver/fdtd/run/simulation.hpp"
#include "solver/fdtd/segments/segmented_runs.hpp"
#include "solver/signal/sampling.hpp"

namespace yeecho::fdtd {
namespace {

using Sinks = std::span<const SnapshotFeed::Sink>;

void step_pulses(std::span<const Task> tasks, Sinks sinks, const Backend& backend,
                 const Progress& progress, std::vector<Result>& results) {
  std::vector<const Plan*> plans(tasks.size());
  std::ranges::transform(tasks, plans.begin(), &Task::plan);
  const std::vector<const Problem*> problems = problems_of(plans);
  bool going = true;
  for (std::size_t first = 0, count = 0; first < tasks.size(); first += count) {
    count = backend.room_for(std::span(problems).subspan(first));
    Simulation simulation({&plans[first], &plans[first] + count}, backend, sinks.subspan(first));
    while (going && simulation.running()) {
      simulation.advance();
      const double done =
          static_cast<double>(first) + static_cast<double>(count) * simulation.fraction_done();
      going = progress.goes_on(done / static_cast<double>(tasks.size()));
    }
    for (std::size_t index = 0; index < count; ++index) {
      Result& result = results.emplace_back(simulation.result(index));
      result.stepped_updates =
          result.steps * static_cast<std::int64_t>(problems[first + index]->cells);
    }
    simulation.finish();
  }
}

/// The chirps that are copies of the first count as steps too.
void complete_burst(const Plan& plan, Result& result) {
  if (!result.reception || result.reception->channels.empty()) return;
  const std::int64_t stepped = std::ssize(result.reception->channels);
  label_burst(*result.reception, plan.experiment, plan.timeline.samples);
  result.steps *= std::ssize(result.reception->channels) / stepped;
}

}  // namespace

Task::Task(const Plan& of) : plan(&of) {
  if (of.experiment.waveform().pulse() == nullptr)
    segments = std::make_shared<const Segments>(cut_in_time(of));
}

std::vector<Result> step(std::span<const Task> tasks, const Backend& backend,
                         const Observer& observer, int threads) {
  std::vector<SnapshotFeed::Sink> sinks(tasks.size());
  for (std::size_t k = 0; k < tasks.size() && observer.snapshot; ++k)
    sinks[k] = [&observer, k](const Snapshot& snapshot) { observer.snapshot(k, snapshot); };
  const auto fraction = [&](std::size_t k) {
    return static_cast<double>(k) / static_cast<double>(tasks.size());
  };

  std::vector<Result> results;
  // Neighbours of one kind are stepped together.
  for (std::size_t first = 0, end = 0; first < tasks.size(); first = end) {
    while (end < tasks.size() && !tasks[end].segments == !tasks[first].segments) ++end;
    const Progress part = Progress(observer.progress).part(fraction(first), fraction(end));
    if (!tasks[first].segments) {
      step_pulses(tasks.subspan(first, end - first), Sinks(sinks).subspan(first), backend, part,
                  results);
      continue;
    }
    std::vector<SegmentedRun> runs;
    for (std::size_t k = first; k < end; ++k)
      runs.push_back({tasks[k].segments.get(), sinks[k], observer.store});
    for (Result& result : run_in_segments(runs, backend, threads, part)) {
      complete_burst(*tasks[results.size()].plan, result);
      results.push_back(std::move(result));
    }
  }
  return results;
}

std::vector<Result> simulate(std::span<const Task> tasks, const Backend& backend,
                             const Observer& observer, int threads) {
  std::deque<SelfCheck> checks;
  for (const Task& task : tasks) checks.emplace_back(*task.plan, backend, threads);
  const Progress progress = Progress(observer.progress).part(1, 1);
  std::vector<Result> results;
  {
    // While a GPU steps, the host is mostly idle. So it starts on what receivers should record.
    std::atomic<bool> is_wanted = true;
    std::future<void> early;
    if (backend.is_accelerator() &&
        std::ranges::any_of(tasks, [](const Task& task) { return task.segments != nullptr; })) {
      early = in_background_if_possible([&] {
        for (SelfCheck& check : checks)
          check.prepare(Progress([&](double) { return is_wanted.load(); }));
      });
    }
    try {
      results = step(tasks, backend, observer, threads);
    } catch (...) {
      is_wanted = false;
      throw;
    }
    is_wanted = std::ranges::count(results, Status::complete, &Result::status) > 0;
    while (early.valid() &&
           early.wait_for(std::chrono::milliseconds(50)) == std::future_status::timeout) {
      if (!progress.goes_on(0)) is_wanted = false;
    }
  }
  for (Result& result : results) {
    checks.front().apply(result, progress);
    checks.pop_front();
  }
  return results;
}

}  // namespace yeecho::fdtd
