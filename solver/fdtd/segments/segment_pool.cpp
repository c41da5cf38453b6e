#include "solver/fdtd/segments/segmented_runs.hpp"

#include <atomic>
#include <deque>
#include <mutex>

#include "solver/core/workers.hpp"

namespace yeecho::fdtd {
namespace {

using Run = std::unique_ptr<SegmentRun>;
using Batch = std::vector<Run>;

/// The segments that no worker holds. Any of them may take the next block, since each counts its
/// own steps. So the last ones can take turns, and the device stays full until all end together.
class Pool {
 public:
  Pool(std::span<const SegmentTask> tasks, const SegmentStepper& stepper)
      : tasks_(tasks), room_(full_batch * static_cast<Load>(stepper.workers())) {
    std::vector<ProblemSize> sizes(tasks.size());
    std::ranges::transform(tasks, sizes.begin(),
                           [](const SegmentTask& task) { return task.problem().size(); });
    for (const double fraction : stepper.loads(sizes))
      waiting_load_ += loads_.emplace_back(static_cast<Load>(fraction * full_batch));
    for (const SegmentTask& task : tasks) {
      waiting_.push_back(std::make_unique<SegmentRun>(task));
      all_steps_ += static_cast<double>(waiting_.back()->steps_left());
    }
  }

  /// Takes back a worker's batch, and replaces it with the next. That is empty if none is left.
  void exchange(Batch& batch) {
    const std::scoped_lock lock(mutex_);
    put_back(batch);
    while (!waiting_.empty() &&
           (begun_load_ + load_of(*waiting_.front()) <= room_ || waiting_load_ < room_)) {
      const Load load = load_of(*free_.emplace_back(std::move(waiting_.front())));
      waiting_.pop_front();
      waiting_load_ -= load;
      begun_load_ += load;
    }
    std::ranges::sort(free_, {}, [](const Run& run) { return -run->steps_left(); });
    Load left = full_batch;
    for (Run& run : free_) {
      if (load_of(*run) > left || (!batch.empty() && format_of(run) != format_of(batch[0])))
        continue;
      left -= load_of(*run);
      batch.push_back(std::move(run));
    }
    std::erase(free_, nullptr);
    // A device keeps its tiles if the sizes come in the same order as before.
    std::ranges::sort(batch, {}, [](const Run& run) { return run->task().problem().nodes(); });
  }

  /// Ends a batch's segments, and those that have begun, where they are.
  void abandon(Batch& batch) {
    const std::scoped_lock lock(mutex_);
    put_back(batch);
    for (Run& run : std::exchange(free_, {})) end(*run);
  }

  /// Up to `most` of the next segments to begin that have no frames yet. Only a lone worker may
  /// use them.
  [[nodiscard]] std::vector<SegmentRun*> unprepared(std::size_t most) const {
    std::vector<SegmentRun*> runs;
    Load left = waiting_load_ < 2 * room_ ? waiting_load_ : room_;
    for (std::size_t k = 0; k < waiting_.size() && left > 0 && runs.size() < most; ++k) {
      left -= load_of(*waiting_[k]);
      if (waiting_[k]->needs_frames()) runs.push_back(waiting_[k].get());
    }
    return runs;
  }

  void count(std::int64_t steps) { steps_done_ += steps; }
  [[nodiscard]] double fraction_done() const {
    return std::min(static_cast<double>(steps_done_) / all_steps_, 1.0);
  }

  void hand_over(const SignalSink& sink) {
    std::unique_lock lock(mutex_);
    auto ended = std::exchange(ended_, {});
    lock.unlock();
    for (auto& [place, signal] : ended) sink(place, std::move(signal));
  }

  static const BlockFormat& format_of(const Run& run) { return run->task().segments->format; }

 private:
  /// A segment's part of a batch, as a whole number, so that sums are exact.
  using Load = std::int64_t;
  static constexpr Load full_batch = 1 << 30;

  [[nodiscard]] Load load_of(const SegmentRun& run) const {
    return loads_[&run.task() - tasks_.data()];
  }

  void put_back(Batch& batch) {
    for (Run& run : std::exchange(batch, {})) {
      if (run->running()) {
        free_.push_back(std::move(run));
      } else {
        end(*run);
      }
    }
  }

  void end(SegmentRun& run) {
    begun_load_ -= load_of(run);
    const SegmentTask* const task = &run.task();
    ended_.emplace_back(task - tasks_.data(), run.finish());
    if (!ended_.back().second.failure) return;
    std::erase_if(waiting_,
                  [&](const Run& later) { return later->task().segments == task->segments; });
    waiting_load_ = 0;
    for (const Run& later : waiting_) waiting_load_ += load_of(*later);
  }

  std::span<const SegmentTask> tasks_;
  std::vector<Load> loads_;
  Load room_;  ///< Of all workers.
  double all_steps_ = 0;
  std::atomic<std::int64_t> steps_done_ = 0;
  std::mutex mutex_;
  std::deque<Run> waiting_;
  Batch free_;
  Load waiting_load_ = 0;
  Load begun_load_ = 0;  ///< Free, or with a worker.
  std::vector<std::pair<std::size_t, SegmentSignal>> ended_;
};

/// Threads are worth starting only for frames.
void catch_up(const std::vector<SegmentRun*>& runs, int threads) {
  std::atomic<std::size_t> next = 0;
  const auto work = [&](const std::stop_token& /*stop*/) {
    for (std::size_t k = next++; k < runs.size(); k = next++) runs[k]->catch_up();
  };
  const auto useful =
      std::min<std::ptrdiff_t>(threads, std::ranges::count_if(runs, &SegmentRun::needs_frames) / 2);
  if (useful < 2) return work({});
  run_workers(useful, work, [] { return true; });
}

void step_block(const Batch& batch, Pool& pool, SegmentStepper& stepper, const Backend& backend,
                int threads) {
  std::vector<SegmentRun*> runs;
  for (const Run& run : batch) {
    if (run->needs_frames()) runs.push_back(run.get());
  }
  catch_up(std::exchange(runs, {}), threads);
  std::vector<SegmentBlock*> blocks;
  for (const Run& run : batch) {
    runs.push_back(run.get());
    blocks.push_back(run->open_block(stepper));
  }
  const BlockFormat& format = Pool::format_of(batch.front());
  double seconds = 0;
  {
    const SharedClock::Interval timed(backend.clock(), seconds);
    stepper.advance(format, blocks, [&] {
      std::vector<SegmentRun*> all;
      if (backend.is_accelerator()) all = pool.unprepared(threads);
      all.insert(all.end(), runs.begin(), runs.end());
      catch_up(all, threads);
    });
  }
  for (SegmentRun* run : runs) run->close_block(seconds / static_cast<double>(runs.size()));
  pool.count(format.steps * std::ssize(runs));
}

}  // namespace

bool step_segments(std::span<const SegmentTask> tasks, const Backend& backend, int threads,
                   const SignalSink& sink, const Progress& progress) {
  if (tasks.empty()) return true;
  const auto stepper = backend.load_segments(tasks.size());
  Pool pool(tasks, *stepper);
  const auto work = [&](const auto& goes_on) {
    Batch batch;
    for (pool.exchange(batch); !batch.empty() && goes_on(); pool.exchange(batch))
      step_block(batch, pool, *stepper, backend, threads);
    if (!goes_on()) pool.abandon(batch);
  };
  bool going = progress.goes_on(0);
  if (!going) return false;
  const auto watch = [&] {
    pool.hand_over(sink);
    return going = going && progress.goes_on(pool.fraction_done());
  };
  if (tasks.size() == 1) {
    work(watch);
  } else {
    run_workers(
        stepper->workers(),
        [&](const std::stop_token& stop) { work([&] { return !stop.stop_requested(); }); }, watch);
  }
  pool.hand_over(sink);
  return going;
}

}  // namespace yeecho::fdtd
