#include "solver/fdtd/segments/segmented_runs.hpp"
#include "solver/core/stopwatch.hpp"

#include <algorithm>
#include <functional>
#include <numbers>

namespace yeecho::fdtd {
namespace {

/// Signals wait in memory until those before them have been added. So the segments are stepped in
/// groups, of up to this many times the number that fills a device.
constexpr std::size_t group_fillings = 4;

class Runner {
 public:
  Runner(std::span<const SegmentedRun> runs, const Backend& backend, int threads)
      : runs_(runs), backend_(backend), threads_(threads) {
    sums_.reserve(runs.size());
    for (std::size_t run = 0; run < runs.size(); ++run) {
      const Segments& segments = *runs[run].segments;
      std::ignore = backend.room_for(std::array{&segments.problem});  // Throws if there is none.
      sums_.emplace_back(segments, runs[run].snapshot);
      for (std::size_t index = 0; index < segments.count(); ++index) items_.push_back({run, index});
    }
  }

  std::vector<Result> run(const Progress& progress) {
    // The host keeps density frames for each segment that has begun or is about to. So a record
    // with several fillings takes them one by one, and needs no more memory than a record with one.
    const Segments& first_run = *runs_.front().segments;
    const bool is_long = first_run.zones.empty() && first_run.per_start > first_run.filling;
    const std::size_t most = (is_long ? 1 : group_fillings) * first_run.filling;
    const std::size_t groups = (items_.size() + most - 1) / most;
    for (std::size_t group = 0; group < groups && going_; ++group) {
      const auto fraction = [&](std::size_t k) {
        return static_cast<double>(k) / static_cast<double>(groups);
      };
      const std::size_t first = group * items_.size() / groups;
      run_group(std::span(items_).subspan(first, (group + 1) * items_.size() / groups - first),
                progress.part(fraction(group), fraction(group + 1)));
    }
    std::vector<Result> results;
    results.reserve(sums_.size());
    for (SignalSum& sum : sums_) results.push_back(sum.finish());
    return results;
  }

 private:
  struct Item {
    std::size_t run;
    std::size_t index;
  };

  /// The signals of some segments, or of carrying ringing through them. None is empty unless the
  /// stepping was stopped or its run has failed.
  std::vector<std::optional<SegmentSignal>> signals_of(std::span<const Item> items,
                                                       const State* carried,
                                                       const Progress& progress) {
    const auto key = [&](const Item& item) {
      return item.index + (carried != nullptr ? runs_[item.run].segments->count() : 0);
    };
    std::vector<std::optional<SegmentSignal>> signals(items.size());
    std::vector<SegmentTask> tasks;
    std::vector<std::size_t> places;
    for (std::size_t place = 0; place < items.size(); ++place) {
      const Item& item = items[place];
      const SegmentedRun& run = runs_[item.run];
      if (run.store != nullptr && run.store->has(key(item))) {
        signals[place] = signal_of(run.store->recall(key(item)));
      } else if (going_ && sums_[item.run].is_whole()) {
        tasks.push_back({run.segments, item.index, carried});
        places.push_back(place);
        if (run.segments->count() == 1)
          tasks.back().take_snapshot = std::bind_front(&SignalSum::pass_on, &sums_[item.run]);
      }
    }
    const auto take = [&](std::size_t task, SegmentSignal signal) {
      const Item& item = items[places[task]];
      if (SegmentStore* store = runs_[item.run].store;
          store != nullptr && signal.status == Status::complete)
        store->keep(key(item), data_of(signal));
      signals[places[task]] = std::move(signal);
    };
    const double kept = 1 - static_cast<double>(tasks.size()) / static_cast<double>(items.size());
    going_ &= step_segments(tasks, backend_, threads_, take, progress.part(kept, 1));
    return signals;
  }

  /// A signal that ends where it should have begun.
  static SegmentSignal missing(std::int64_t step) {
    SegmentSignal signal;
    signal.status = Status::interrupted;
    signal.first_step = signal.last_step = step;
    return signal;
  }

  void run_group(std::span<const Item> items, const Progress& progress) {
    std::vector<std::optional<SegmentSignal>> signals = signals_of(items, nullptr, progress);
    for (std::size_t place = 0; place < items.size(); ++place) {
      const auto [run, index] = items[place];
      const Segments& segments = *runs_[run].segments;
      SignalSum& sum = sums_[run];
      if (!sum.is_whole()) continue;
      std::optional<SegmentSignal> carried;
      if (const State* ringing = sum.ringing()) {
        carried = std::move(signals_of(items.subspan(place, 1), ringing, progress.part(1, 1))[0])
                      .value_or(missing(segments.latest_end(index - 1)));
      }
      sum.add(std::exchange(signals[place], {}).value_or(missing(segments.first_step(index))),
              std::move(carried));
    }
  }

  std::span<const SegmentedRun> runs_;
  const Backend& backend_;
  int threads_;
  std::vector<SignalSum> sums_;
  std::vector<Item> items_;
  bool going_ = true;
};

}  // namespace

std::vector<Result> run_in_segments(std::span<const SegmentedRun> runs, const Backend& backend,
                                    int threads, const Progress& progress) {
  if (runs.empty()) return {};
  return Runner(runs, backend, threads).run(progress);
}

bool store_segments(const Segments& segments, std::size_t first, std::size_t end,
                    SegmentStore& store, const Backend& backend, int threads,
                    const Progress& progress) {
  std::ignore = backend.room_for(std::array{&segments.problem});  // Throws if there is none.
  std::vector<SegmentTask> tasks;
  for (std::size_t index = first; index < end; ++index) {
    if (!store.has(index)) tasks.push_back({&segments, index});
  }
  std::optional<RunError> failure;
  const auto take = [&](std::size_t task, const SegmentSignal& signal) {
    if (signal.status == Status::complete) store.keep(tasks[task].index, data_of(signal));
    if (!failure) failure = signal.failure;
  };
  const bool done = step_segments(tasks, backend, threads, take, progress);
  if (failure) throw RunError(*failure);
  return done;
}

double predict_seconds(const Segments& segments, const Backend& backend, int threads,
                       std::size_t copies) {
  std::ignore = backend.room_for(std::array{&segments.problem});  // Throws if there is none.
  std::vector<SegmentTask> tasks(
      std::min(copies * segments.count(), group_fillings * segments.filling));
  // Those that begin first are spread over all zones.
  for (std::size_t k = 0; k < tasks.size(); ++k) {
    const double place = std::fmod(static_cast<double>(k) * std::numbers::phi, 1);
    tasks[k] = {&segments, static_cast<std::size_t>(place * static_cast<double>(segments.count()))};
  }
  const auto nodes_of = [&](std::size_t index) {
    return static_cast<double>(segments.problem_of(index).nodes());
  };
  double seconds = 0;
  double updates = 0;
  const auto take = [&](std::size_t task, const SegmentSignal& signal) {
    seconds += signal.seconds;
    updates +=
        static_cast<double>(signal.last_step - signal.first_step) * nodes_of(tasks[task].index);
  };
  constexpr double timing_seconds = 0.15;
  const Stopwatch stopwatch;
  step_segments(tasks, backend, threads, take, Progress([&](double fraction) {
                  return fraction == 0 || stopwatch.seconds() < timing_seconds;
                }));
  if (updates == 0) return 0;  // The run fails at once.
  double all = 0;
  for (std::size_t index = 0; index < segments.count(); ++index)
    all += static_cast<double>(segments.expected_end(index) - segments.first_step(index)) *
           nodes_of(index);
  return seconds / updates * all;
}

}  // namespace yeecho::fdtd
