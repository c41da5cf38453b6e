#include "app/sweep/runner.hpp"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <utility>

#include "app/run/case_record.hpp"

#include "solver/check/refine.hpp"
#include "solver/core/errors.hpp"
#include "solver/core/stopwatch.hpp"
#include "solver/core/workers.hpp"

namespace yeecho {
namespace {

/// A worker sleeps while the GPU has its batch, so a few more workers than cores keep those busy.
constexpr std::size_t spare_workers = 5;

/// How many cases run together with this one. More than fill the device take half of `memory` at
/// most.
std::size_t batch_size(const Sweep& sweep, const CaseSize& size, const CasePlan& plan,
                       double memory) {
  return sweep.engines.at(size.solver)
      ->batch_size(plan, static_cast<std::size_t>(memory / 2 / size.memory_bytes));
}

double work_of(const Preflight& preflight, std::span<const std::size_t> cases) {
  double work = 0;
  for (const std::size_t index : cases) work += preflight.cases[index].core_seconds;
  return work;
}

void append_rows(std::vector<Variable>& stack, std::vector<Variable> rows) {
  if (stack.empty()) {
    stack = std::move(rows);
    return;
  }
  for (std::size_t i = 0; i < stack.size(); ++i) {
    auto& values = std::get<std::vector<double>>(stack[i].values);
    const auto& row = std::get<std::vector<double>>(rows[i].values);
    values.insert(values.end(), row.begin(), row.end());
    ++stack[i].shape.front();
  }
}

/// What the workers share: the cases not yet taken, and the tally of those that were.
class Queue {
 public:
  Queue(const Preflight& preflight, std::span<const std::size_t> cases)
      : preflight_(preflight), left_(cases) {}

  /// Up to `count` cases that fit in `bytes` of memory, and that have this solver if one is named.
  std::span<const std::size_t> take(std::size_t count, double bytes,
                                    const Solver* solver = nullptr) {
    const std::scoped_lock lock(mutex_);
    std::size_t taken = 0;
    for (; taken < std::min(count, left_.size()); ++taken) {
      const CaseSize& size = preflight_.cases[left_[taken]];
      bytes -= size.memory_bytes;
      if (bytes < 0 || (solver != nullptr && size.solver != solver)) break;
    }
    return std::exchange(left_, left_.subspan(taken)).first(taken);
  }

  void fail(std::size_t index, const Error& reason) {
    const std::scoped_lock lock(mutex_);
    failures.emplace(index, reason);
    ++cases_ended;
  }

  Failures failures;
  std::atomic<std::size_t> cases_ended = 0;
  std::atomic<double> work_done = 0;

 private:
  const Preflight& preflight_;
  std::mutex mutex_;
  std::span<const std::size_t> left_;
};

/// One thread's loop. While its batch is on the GPU, the others plan and store theirs.
class Worker {
 public:
  /// Without a job, it only takes the time.
  Worker(const Sweep& sweep, Queue& queue, Job* job, double memory)
      : sweep_(sweep), queue_(queue), job_(job), memory_(memory) {}

  [[nodiscard]] double solver_seconds() const { return solver_seconds_; }

  void run(const std::stop_token& stop) {
    while (!stop.stop_requested() && plan_batch()) {
      if (!plans_.empty()) run_batch(stop);
    }
  }

 private:
  /// The first case shows how many more fill the device. False once no case is left.
  bool plan_batch() {
    cases_.clear();
    plans_.clear();
    const auto first = queue_.take(1, HUGE_VAL);
    if (first.empty()) return false;
    plan(first.front());
    if (plans_.empty()) return true;
    const CaseSize& size = sweep_.preflight.cases[first.front()];
    const std::size_t more = batch_size(sweep_, size, *plans_.front(), memory_) - 1;
    for (const std::size_t index : queue_.take(more, memory_ - size.memory_bytes, size.solver))
      plan(index);
    return true;
  }

  void plan(std::size_t index) {
    try {
      auto early = sweep_.early->take(index);
      plans_.push_back(early ? std::move(early) : planner_.plan(index));
      cases_.push_back(index);
    } catch (const InputError& error) {  // Its seed was not the one that the preflight planned.
      queue_.fail(index, error);
    }
  }

  void run_batch(const std::stop_token& stop) {
    const Solver& solver = *sweep_.preflight.cases[cases_.front()].solver;
    const Engine& engine = *sweep_.engines.at(&solver);
    std::vector<std::vector<Variable>> rows(plans_.size());
    Observer observer = observer_of_rows(plans_, [&](std::size_t k, std::vector<Variable> row) {
      append_rows(rows[k], std::move(row));
    });
    observer.restart = [&](std::size_t k, const std::string&) { rows[k].clear(); };
    const double work = work_of(sweep_.preflight, cases_);
    double reported = 0;
    observer.progress = [&](double fraction) {
      queue_.work_done +=
          work * std::max(fraction - std::exchange(reported, std::max(reported, fraction)), 0.0);
      return !stop.stop_requested();
    };
    const std::vector<Result> results = run_and_check(engine, plans_, observer);
    observer.progress(1);

    for (std::size_t k = 0; k < results.size(); ++k) {
      solver_seconds_ += results[k].solver_seconds;
      if (results[k].failure) queue_.fail(cases_[k], *results[k].failure);
      if (results[k].status != Status::complete) continue;
      std::vector<Variable> variables = std::move(rows[k]);
      if (!variables.empty())
        std::ranges::move(row_positions(*plans_[k]), std::back_inserter(variables));
      CaseRecord record =
          case_record(solver, *plans_[k], engine.hardware(), results[k], appending_to(variables));
      record.variables = std::move(variables);
      if (job_ != nullptr) {
        job_->keep(cases_[k], record);
        if (!job_->shard()) sweep_.held->hold(cases_[k], std::move(record));
      }
      ++queue_.cases_ended;
    }
  }

  const Sweep& sweep_;
  Planner planner_ = sweep_.planner();
  Queue& queue_;
  Job* job_;
  double memory_;
  double solver_seconds_ = 0;
  std::vector<std::size_t> cases_;
  std::vector<std::shared_ptr<const CasePlan>> plans_;
};

/// The seconds that a sweep takes for each of its `core_seconds`, by a trial of some cases.
double seconds_per_work(const Sweep& sweep, std::size_t index, std::size_t workers) {
  const std::vector<CaseSize>& sizes = sweep.preflight.cases;
  const CaseSize& size = sizes[index];
  const Engine& engine = *sweep.engines.at(size.solver);
  const auto cores = static_cast<double>(workers);
  const double memory = memory_budget / cores;
  const Stopwatch stopwatch;
  const auto plan = sweep.planner().plan(index);
  const double planning = stopwatch.seconds();
  const std::size_t batch = std::min(batch_size(sweep, size, *plan, memory), sizes.size());
  const double solving =
      engine.predict_seconds(*plan, std::min(engine.batch_size(*plan, 0), batch));
  // Workers share one GPU, but have a core each.
  const bool accelerator = engine.hardware().is_accelerator;
  constexpr double trial_seconds = 2;
  if (solving * static_cast<double>(batch) >= trial_seconds / 2)
    return (accelerator ? solving : (planning + solving) / cores) / size.core_seconds;

  // Checking so quick a batch counts too, and one seed can cost twenty times more than the next. So
  // run some batches.
  constexpr std::size_t most_batches = 16;
  const Stopwatch trial;
  double work = 0;
  double on_device = 0;
  std::size_t next = index;
  for (std::size_t round = 0; round < most_batches && trial.seconds() < trial_seconds; ++round) {
    std::vector<std::size_t> cases;
    for (; cases.size() < batch && next < index + sizes.size(); ++next) {
      if (sizes[next % sizes.size()].solver == size.solver) cases.push_back(next % sizes.size());
    }
    Queue queue(sweep.preflight, cases);
    Worker worker(sweep, queue, nullptr, memory);
    worker.run({});
    work += work_of(sweep.preflight, cases);
    on_device += accelerator ? worker.solver_seconds() : 0;
  }
  return std::max(trial.seconds() / cores, on_device) / work;
}

}  // namespace

std::size_t divide_threads(Sweep& sweep, std::size_t cases) {
  const CaseSize largest = std::ranges::max(sweep.preflight.cases, {}, &CaseSize::memory_bytes);
  const std::size_t batch = sweep.batch_sizes.at(largest.solver);
  const double fitting = memory_budget / (static_cast<double>(batch) * largest.memory_bytes);
  const bool has_spare =
      sweep.threads > 1 && sweep.engines.at(largest.solver)->hardware().is_accelerator;
  // Whole cases side by side scale best, so there are as many as can be.
  const std::size_t workers = std::max<std::size_t>(
      std::min({static_cast<std::size_t>(fitting), sweep.threads + (has_spare ? spare_workers : 0),
                (cases + batch - 1) / batch}),
      1);
  for (auto& [solver, engine] : sweep.engines)
    engine->set_threads(static_cast<int>(std::max<std::size_t>(sweep.threads / workers, 1)));
  return workers;
}

Failures run_cases(const Sweep& sweep, std::span<const std::size_t> cases, std::size_t workers,
                   Job& job, const SweepProgress& progress) {
  sweep.early->keep_only(cases);
  const double work = work_of(sweep.preflight, cases);
  Queue queue(sweep.preflight, cases);
  const double memory = memory_budget / static_cast<double>(workers);
  run_workers(
      workers, [&](const std::stop_token& stop) { Worker(sweep, queue, &job, memory).run(stop); },
      [&] { return progress(queue.cases_ended, work > 0 ? queue.work_done / work : 1); });
  return std::move(queue.failures);
}

double predict_sweep_seconds(const Sweep& sweep, std::size_t workers) {
  std::map<const Solver*, double> per_work;
  for (const auto& [solver, largest] : sweep.preflight.largest)
    per_work[solver] = seconds_per_work(sweep, largest.index, workers);
  double seconds = 0;
  for (const CaseSize& size : sweep.preflight.cases)
    seconds += per_work[size.solver] * size.core_seconds;
  return seconds;
}

}  // namespace yeecho
