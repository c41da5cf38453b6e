#pragma once

#include "solver/core/progress.hpp"
#include "solver/fdtd/backends/backend.hpp"
#include "solver/fdtd/segments/segment_run.hpp"
#include "solver/fdtd/segments/signal_sum.hpp"

namespace yeecho::fdtd {

struct SegmentedRun {
  const Segments* segments = nullptr;
  SnapshotFeed::Sink snapshot = {};
  /// A signal's key is its segment's index, plus the number of segments if it carries ringing on.
  SegmentStore* store = nullptr;
};

/// Steps the segments of all runs side by side, and adds up each run's signals. The results are not
/// verified. A failure of the device throws RunError.
std::vector<Result> run_in_segments(std::span<const SegmentedRun> runs, const Backend& backend,
                                    int threads, const Progress& progress);

/// Only steps those segments from `first` up to `end` that the store lacks, and keeps them there.
/// Returns false if it was stopped. Throws RunError if one fails.
bool store_segments(const Segments& segments, std::size_t first, std::size_t end,
                    SegmentStore& store, const Backend& backend, int threads,
                    const Progress& progress);

/// The seconds that stepping all segments should take, as one of `copies` such runs. It times a few
/// tenths of a second of stepping.
double predict_seconds(const Segments& segments, const Backend& backend, int threads,
                       std::size_t copies);

/// Takes the signal of the task at some place in a list.
using SignalSink = std::function<void(std::size_t, SegmentSignal)>;

/// Steps tasks side by side, and starts them in their order. `threads` of the host serve a GPU.
/// A lone task is stepped on this thread.
///
/// `sink` is called on this thread. It also gets the signals of tasks that failed or were stopped,
/// but none of a task that never began: one after a stop, or after a failure in the same run.
/// Returns false if it was stopped. A failure of the device throws RunError.
bool step_segments(std::span<const SegmentTask> tasks, const Backend& backend, int threads,
                   const SignalSink& sink, const Progress& progress);

}  // namespace yeecho::fdtd
