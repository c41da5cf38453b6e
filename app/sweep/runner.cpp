#include "app/sweep/runner.hpp"

#include <algorithm>
#include <atomic>
#include <limits>
#include <mutex>
#include <utility>

#include "app/run/fdtd_record.hpp"
#include "app/run/frequency_record.hpp"
#include "app/sweep/exact_pulses.hpp"
#include "io/config/planning.hpp"
#include "io/hdf5/result_variables.hpp"
#include "solver/core/errors.hpp"
#include "solver/core/stopwatch.hpp"
#include "solver/core/workers.hpp"
#include "solver/fdtd/run/simulate.hpp"
#include "solver/frequency/simulate.hpp"

namespace yeecho {
namespace {

// A worker gathers quick cases into one part, since each part costs a sync and a file.
constexpr double part_seconds = 0.25;
constexpr std::size_t part_bytes = 8'000'000;
/// A GPU takes up to this many static pulses at once, in several fills if need be. They then
/// share one launch for their exact reflections, and one wait for the few that ring long.
constexpr std::size_t pulses_at_once = 80;
/// A worker sleeps while the GPU has its batch, so a few more workers than cores keep those busy.
constexpr std::size_t spare_workers = 2;

CasePlan plan_case(const Sweep& sweep, std::size_t index) {
  Config config = sweep.config.at(index, WithText::no);
  config.fdtd.shared_cells = sweep.preflight.cases[index].shared_cells;
  config.cyclotron = sweep.preflight.cases[index].cyclotron;
  return plan_case(config, sweep.precision);
}

/// How many cases of this size run together. It is one fill of the device, or more if they fit in
/// half of `memory`.
std::size_t batch_size(const Sweep& sweep, const CaseSize& size, double memory = 0) {
  if (!size.problem) return 1;
  const std::size_t fill = sweep.fdtd->batch_size(*size.problem);
  if (size.segments > 1) return std::max<std::size_t>(fill / size.segments, 1);
  if (!size.has_exact_pulse || sweep.checking == nullptr) return fill;
  const auto fitting = static_cast<std::size_t>(memory / 2 / size.memory_bytes);
  return fill * std::max<std::size_t>(std::min(pulses_at_once, fitting) / fill, 1);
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

/// `rows` are those of /snapshots or /wave.
CaseRecord with_rows(CaseRecord record, std::vector<Variable> rows,
                     const std::function<std::vector<Variable>()>& positions) {
  if (rows.empty()) return record;
  std::ranges::move(rows, std::back_inserter(record.variables));
  std::ranges::move(positions(), std::back_inserter(record.variables));
  return record;
}

/// What the workers share: the cases not yet taken, and the tally of those that were.
class Queue {
 public:
  Queue(const Preflight& preflight, std::span<const std::size_t> cases)
      : preflight_(preflight), left_(cases) {}

  /// Up to `count` cases that fit in `bytes` of memory.
  std::span<const std::size_t> take(std::size_t count, double bytes) {
    const std::scoped_lock lock(mutex_);
    std::size_t taken = 0;
    for (; taken < std::min(count, left_.size()); ++taken) {
      bytes -= preflight_.cases[left_[taken]].memory_bytes;
      if (bytes < 0) break;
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
  /// Without a store, it only takes the time.
  Worker(const Sweep& sweep, Queue& queue, PartStore* store, double memory)
      : sweep_(sweep), queue_(queue), store_(store), memory_(memory), exact_pulses_(sweep) {}

  [[nodiscard]] double solver_seconds() const { return solver_seconds_; }

  void run(const std::stop_token& stop) {
    try {
      while (!stop.stop_requested() && plan_batch()) {
        run_batch(stop);
        for (const auto& [index, plan] : frequency_plans_) run_alone(index, plan, stop);
        if (stored_.seconds() > part_seconds || finished_bytes_ > part_bytes) store();
      }
    } catch (...) {
      store();
      throw;
    }
    store();
  }

 private:
  /// The first case shows how many more fill the device. False once no case is left.
  bool plan_batch() {
    cases_.clear();
    plans_.clear();
    frequency_plans_.clear();
    const auto first = queue_.take(1, std::numeric_limits<double>::infinity());
    if (first.empty()) return false;
    plan(first.front());
    if (plans_.empty()) return true;
    const CaseSize& size = sweep_.preflight.cases[first.front()];
    const std::size_t more = batch_size(sweep_, size, memory_) - 1;
    for (const std::size_t index : queue_.take(more, memory_ - size.memory_bytes)) plan(index);
    return true;
  }

  void plan(std::size_t index) {
    try {
      CasePlan plan = plan_case(sweep_, index);
      if (auto* stepped = std::get_if<fdtd::Plan>(&plan)) {
        plans_.push_back(std::move(*stepped));
        cases_.push_back(index);
      } else {
        frequency_plans_.emplace(index, std::get<frequency::Plan>(std::move(plan)));
      }
    } catch (const InputError& error) {  // Its seed was not the one that the preflight planned.
      queue_.fail(index, error);
    }
  }

  void run_batch(const std::stop_token& stop) {
    if (plans_.empty()) return;
    double work = 0;
    for (const std::size_t index : cases_) work += sweep_.preflight.cases[index].work;
    std::vector<std::vector<Variable>> snapshots(plans_.size());
    fdtd::Observer observer;
    observer.snapshot = [&](std::size_t i, const Snapshot& snapshot) {
      append_rows(snapshots[i], snapshot_rows(plans_[i].experiment, snapshot));
    };
    observer.progress = watch(work, stop);
    exact_pulses_.solve(cases_, plans_, Progress(observer.progress).part(0, 0));
    const std::vector<Result> results =
        fdtd::simulate(plans_, *sweep_.fdtd, observer, sweep_.threads_each);
    observer.progress(1);
    for (std::size_t i = 0; i < results.size(); ++i) {
      solver_seconds_ += results[i].solver_seconds;
      finish(cases_[i], results[i], [&] {
        return with_rows(
            whole_record(plans_[i], results[i], *sweep_.fdtd), std::move(snapshots[i]),
            [&] { return snapshot_positions(plans_[i].experiment, plans_[i].plasma().x); });
      });
    }
  }

  void run_alone(std::size_t index, const frequency::Plan& plan, const std::stop_token& stop) {
    std::vector<Variable> rows;
    const frequency::Observer observer{
        [&](const WaveField& field) { append_rows(rows, wave_rows(plan.experiment, field)); },
        watch(sweep_.preflight.cases[index].work, stop)};
    const Result result = frequency::simulate(plan, *sweep_.frequency, observer);
    observer.progress(1);
    finish(index, result, [&] {
      return with_rows(whole_record(plan, result, *sweep_.frequency), std::move(rows),
                       [&] { return wave_positions(plan.experiment, plan.nodes); });
    });
  }

  /// Adds a solver's progress through this much work to the tally. Its copies share their count.
  std::function<bool(double)> watch(double work, const std::stop_token& stop) {
    return [this, work, stop, reported = std::make_shared<double>(0)](double fraction) {
      queue_.work_done += work * (fraction - std::exchange(*reported, fraction));
      return !stop.stop_requested();
    };
  }

  void finish(std::size_t index, const Result& result, const std::function<CaseRecord()>& record) {
    if (result.failure) queue_.fail(index, *result.failure);
    if (result.status != Status::complete) return;
    finished_bytes_ += finished_.emplace(index, encode(record())).first->second.size();
    ++queue_.cases_ended;
  }

  void store() {
    if (store_ != nullptr) store_->add(finished_);
    finished_.clear();
    finished_bytes_ = 0;
    stored_ = {};
  }

  const Sweep& sweep_;
  Queue& queue_;
  PartStore* store_;
  double memory_;
  ExactPulses exact_pulses_;
  double solver_seconds_ = 0;
  std::vector<std::size_t> cases_;
  std::vector<fdtd::Plan> plans_;
  std::map<std::size_t, frequency::Plan> frequency_plans_;  ///< By case.
  EncodedCases finished_;
  std::size_t finished_bytes_ = 0;
  Stopwatch stored_;
};

/// The seconds that each unit of work adds to a sweep, judged by the case `index` with this plan.
double seconds_per_work(const Sweep& sweep, std::size_t index, const fdtd::Plan& plan,
                        std::size_t workers) {
  const std::vector<CaseSize>& sizes = sweep.preflight.cases;
  const CaseSize& size = sizes[index];
  const auto cores = static_cast<double>(workers);
  const double memory = memory_budget / cores;
  const std::size_t batch = std::min(batch_size(sweep, size, memory), sizes.size());
  const double stepping = predict_seconds(
      plan, *sweep.fdtd, std::min(batch_size(sweep, size), batch), sweep.threads_each);
  // Workers share one GPU, but have a core each.
  const bool accelerator = sweep.fdtd->is_accelerator();
  const double quick = accelerator ? 0.5 : 0.05;
  if (stepping * static_cast<double>(batch) >= quick)
    return stepping / (accelerator ? 1 : cores) / size.work;

  // Planning and checking so quick a batch count too, and so does a plasma that rings. So run it.
  std::vector<std::size_t> cases;
  double work = 0;
  for (std::size_t next = index; cases.size() < batch && next < index + sizes.size(); ++next) {
    if (!sizes[next % sizes.size()].problem) continue;
    work += sizes[cases.emplace_back(next % sizes.size())].work;
  }
  Queue queue(sweep.preflight, cases);
  const Stopwatch stopwatch;
  Worker worker(sweep, queue, nullptr, memory);
  worker.run({});
  return std::max(stopwatch.seconds() / cores, accelerator ? worker.solver_seconds() : 0) / work;
}

}  // namespace

std::size_t worker_count(const Sweep& sweep, std::span<const std::size_t> cases,
                         std::size_t threads) {
  if (cases.empty()) return 1;

  const auto& sizes = sweep.preflight.cases;
  const auto largest = std::ranges::max_element(sizes, {}, &CaseSize::memory_bytes);
  const std::size_t batch = batch_size(sweep, *largest);
  const double fitting = memory_budget / (static_cast<double>(batch) * largest->memory_bytes);
  if (sweep.checking != nullptr && threads > 1) threads += spare_workers;
  const std::size_t batches = (cases.size() + batch - 1) / batch;
  return std::clamp<std::size_t>(static_cast<std::size_t>(fitting), 1, std::min(threads, batches));
}

Failures run_cases(const Sweep& sweep, std::span<const std::size_t> cases, std::size_t workers,
                   PartStore& store, const SweepProgress& progress) {
  double work = 0;
  for (const std::size_t index : cases) work += sweep.preflight.cases[index].work;
  Queue queue(sweep.preflight, cases);
  const double memory = memory_budget / static_cast<double>(workers);
  run_workers(
      workers, [&](const std::stop_token& stop) { Worker(sweep, queue, &store, memory).run(stop); },
      [&] { return progress(queue.cases_ended, work > 0 ? queue.work_done / work : 1); });
  return std::move(queue.failures);
}

double predict_sweep_seconds(const Sweep& sweep, std::size_t workers) {
  const auto& sizes = sweep.preflight.cases;
  double seconds = 0;
  for (const Solver solver : {Solver::fdtd, Solver::frequency}) {
    const auto work_in = [&](const CaseSize& size) {
      return size.problem.has_value() == (solver == Solver::fdtd) ? size.work : 0;
    };
    const auto costliest = std::ranges::max_element(sizes, {}, work_in);
    if (work_in(*costliest) == 0) continue;
    const auto index = static_cast<std::size_t>(costliest - sizes.begin());
    const Stopwatch stopwatch;
    const CasePlan plan = plan_case(sweep, index);
    const double planning = stopwatch.seconds();
    const double per_work =
        solver == Solver::fdtd
            ? seconds_per_work(sweep, index, std::get<fdtd::Plan>(plan), workers)
            : (planning + predict_seconds(std::get<frequency::Plan>(plan), *sweep.frequency)) /
                  static_cast<double>(workers) / costliest->work;
    seconds += per_work * sweep.preflight.work_of(solver);
  }
  return seconds;
}

}  // namespace yeecho
