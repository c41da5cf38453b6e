#include "solver/fdtd/segments/segmented_runs.hpp"

#include <algorithm>
#include <numbers>

namespace yeecho::fdtd {
namespace {

/// Shares wait in memory until those before them have been added. So the segments are stepped in
/// groups, of up to this many times the number that fills a device.
constexpr std::size_t group_fillings = 4;

void require_room(const Segments& segments, const Backend& backend) {
  const Problem* const problem = &segments.problem;
  std::ignore = backend.room_for({&problem, 1});
}

class Runner {
 public:
  Runner(std::span<const SegmentedRun> runs, const Backend& backend, int threads)
      : runs_(runs), backend_(backend), threads_(threads) {
    sums_.reserve(runs.size());
    for (std::size_t run = 0; run < runs.size(); ++run) {
      const Segments& segments = *runs[run].segments;
      require_room(segments, backend);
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
      const auto share = [&](std::size_t k) {
        return static_cast<double>(k) / static_cast<double>(groups);
      };
      const std::size_t first = group * items_.size() / groups;
      run_group(std::span(items_).subspan(first, (group + 1) * items_.size() / groups - first),
                progress.part(share(group), share(group + 1)));
    }
    std::vector<Result> results;
    results.reserve(sums_.size());
    for (ShareSum& sum : sums_) results.push_back(sum.finish());
    return results;
  }

 private:
  struct Item {
    std::size_t run;
    std::size_t index;
  };

  /// The shares of some segments, or of carrying ringing through them. None is empty unless the
  /// stepping was stopped or its run has failed.
  std::vector<std::optional<Share>> shares_of(std::span<const Item> items, const State* carried,
                                              const Progress& progress) {
    const auto key = [&](const Item& item) {
      return item.index + (carried != nullptr ? runs_[item.run].segments->count() : 0);
    };
    std::vector<std::optional<Share>> shares(items.size());
    std::vector<SegmentTask> tasks;
    std::vector<std::size_t> places;
    for (std::size_t place = 0; place < items.size(); ++place) {
      const Item& item = items[place];
      const SegmentedRun& run = runs_[item.run];
      if (run.store != nullptr && run.store->has(key(item))) {
        shares[place] = run.store->recall(key(item));
      } else if (going_ && sums_[item.run].is_whole()) {
        tasks.push_back({run.segments, item.index, carried});
        places.push_back(place);
      }
    }
    const auto take = [&](std::size_t task, Share share) {
      const Item& item = items[places[task]];
      if (ShareStore* store = runs_[item.run].store;
          store != nullptr && share.status == Status::complete)
        store->keep(key(item), share);
      shares[places[task]] = std::move(share);
    };
    const double kept = 1 - static_cast<double>(tasks.size()) / static_cast<double>(items.size());
    going_ &= step_segments(tasks, backend_, threads_, take, progress.part(kept, 1));
    return shares;
  }

  /// A share that ends where it should have begun.
  static Share missing(std::int64_t step) {
    Share share;
    share.status = Status::interrupted;
    share.first_step = share.last_step = step;
    return share;
  }

  void run_group(std::span<const Item> items, const Progress& progress) {
    std::vector<std::optional<Share>> shares = shares_of(items, nullptr, progress);
    for (std::size_t place = 0; place < items.size(); ++place) {
      const auto [run, index] = items[place];
      const Segments& segments = *runs_[run].segments;
      ShareSum& sum = sums_[run];
      if (!sum.is_whole()) continue;
      std::optional<Share> carried;
      if (const State* ringing = sum.ringing()) {
        carried = std::move(shares_of(items.subspan(place, 1), ringing, progress.part(1, 1))[0])
                      .value_or(missing(segments.latest_end(index - 1)));
      }
      sum.add(std::exchange(shares[place], {}).value_or(missing(segments.first_step(index))),
              std::move(carried));
    }
  }

  std::span<const SegmentedRun> runs_;
  const Backend& backend_;
  int threads_;
  std::vector<ShareSum> sums_;
  std::vector<Item> items_;
  bool going_ = true;
};

}  // namespace

std::vector<Result> run_in_segments(std::span<const SegmentedRun> runs, const Backend& backend,
                                    int threads, const Progress& progress) {
  if (runs.empty()) return {};
  return Runner(runs, backend, threads).run(progress);
}

bool store_segments(const Segments& segments, std::size_t first, std::size_t end, ShareStore& store,
                    const Backend& backend, int threads, const Progress& progress) {
  require_room(segments, backend);
  std::vector<SegmentTask> tasks;
  for (std::size_t index = first; index < end; ++index) {
    if (!store.has(index)) tasks.push_back({&segments, index});
  }
  std::optional<RunError> failure;
  const auto take = [&](std::size_t task, const Share& share) {
    if (share.status == Status::complete) store.keep(tasks[task].index, share);
    if (!failure) failure = share.failure;
  };
  const bool done = step_segments(tasks, backend, threads, take, progress);
  if (failure) throw RunError(*failure);
  return done;
}

double predict_seconds(const Segments& segments, const Backend& backend, int threads,
                       std::size_t copies) {
  require_room(segments, backend);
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
  const auto take = [&](std::size_t task, const Share& share) {
    seconds += share.seconds;
    updates +=
        static_cast<double>(share.last_step - share.first_step) * nodes_of(tasks[task].index);
  };
  // The progress is reported ten times a second.
  int reports = 0;
  step_segments(tasks, backend, threads, take,
                Progress([&](double fraction) { return fraction == 0 || ++reports < 2; }));
  if (updates == 0) return 0;  // The run fails at once.
  double all = 0;
  for (std::size_t index = 0; index < segments.count(); ++index)
    all += static_cast<double>(segments.expected_end(index) - segments.first_step(index)) *
           nodes_of(index);
  return seconds / updates * all;
}

}  // namespace yeecho::fdtd
