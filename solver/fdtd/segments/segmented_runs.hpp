#pragma once

#include "solver/fdtd/segments/segment_pool.hpp"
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

}  // namespace yeecho::fdtd
