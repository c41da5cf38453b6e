#include "solver/fdtd/segments/segment_pool.hpp"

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
      : tasks_(tasks),
        batch_size_(stepper.batch_size(tasks.front().segments->problem)),
        places_(batch_size_ * stepper.workers()) {
    for (const SegmentTask& task : tasks) {
      waiting_.push_back(std::make_unique<SegmentRun>(task));
      all_steps_ += static_cast<double>(waiting_.back()->steps_left());
    }
  }

  /// Takes back a worker's batch, and replaces it with the next. That is empty if none is left.
  void exchange(Batch& batch) {
    const std::scoped_lock lock(mutex_);
    put_back(batch);
    while (!waiting_.empty() && (begun_ < places_ || waiting_.size() < places_)) {
      free_.push_back(std::move(waiting_.front()));
      waiting_.pop_front();
      ++begun_;
    }
    std::ranges::sort(free_, {}, [](const Run& run) { return -run->steps_left(); });
    for (Run& run : free_) {
      if (batch.size() < batch_size_ && (batch.empty() || format_of(run) == format_of(batch[0])))
        batch.push_back(std::move(run));
    }
    std::erase(free_, nullptr);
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
    const std::size_t next = waiting_.size() < 2 * places_ ? waiting_.size() : places_;
    for (std::size_t k = 0; k < next && runs.size() < most; ++k) {
      if (waiting_[k]->needs_frames()) runs.push_back(waiting_[k].get());
    }
    return runs;
  }

  void count(std::int64_t steps) { steps_done_ += steps; }
  [[nodiscard]] double fraction_done() const {
    return std::min(static_cast<double>(steps_done_) / all_steps_, 1.0);
  }

  void hand_over(const ShareSink& sink) {
    std::unique_lock lock(mutex_);
    auto ended = std::exchange(ended_, {});
    lock.unlock();
    for (auto& [place, share] : ended) sink(place, std::move(share));
  }

  static const BlockFormat& format_of(const Run& run) { return run->task().segments->format; }

 private:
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
    --begun_;
    const SegmentTask* const task = &run.task();
    ended_.emplace_back(task - tasks_.data(), run.finish());
    if (!ended_.back().second.failure) return;
    std::erase_if(waiting_,
                  [&](const Run& later) { return later->task().segments == task->segments; });
  }

  std::span<const SegmentTask> tasks_;
  std::size_t batch_size_;
  std::size_t places_;
  double all_steps_ = 0;
  std::atomic<std::int64_t> steps_done_ = 0;
  std::mutex mutex_;
  std::deque<Run> waiting_;
  Batch free_;
  std::size_t begun_ = 0;  ///< Free, or with a worker.
  std::vector<std::pair<std::size_t, Share>> ended_;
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
    SegmentBlock* const block = run->open_block(stepper);
    if (block == nullptr) continue;
    runs.push_back(run.get());
    blocks.push_back(block);
  }
  if (runs.empty()) return;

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
                   const ShareSink& sink, const Progress& progress) {
  if (tasks.empty()) return true;
  const auto stepper = backend.load_segments(tasks.size());
  Pool pool(tasks, *stepper);
  const auto work = [&](const std::stop_token& stop) {
    Batch batch;
    for (pool.exchange(batch); !batch.empty() && !stop.stop_requested(); pool.exchange(batch))
      step_block(batch, pool, *stepper, backend, threads);
    if (stop.stop_requested()) pool.abandon(batch);
  };
  bool going = progress.goes_on(0);
  if (!going) return false;
  run_workers(stepper->workers(), work, [&] {
    pool.hand_over(sink);
    return going = going && progress.goes_on(pool.fraction_done());
  });
  pool.hand_over(sink);
  return going;
}

}  // namespace yeecho::fdtd
