#pragma once

#include "solver/core/progress.hpp"
#include "solver/fdtd/backends/backend.hpp"
#include "solver/fdtd/segments/segment_run.hpp"

namespace yeecho::fdtd {

/// Takes the share of the task at some place in a list.
using ShareSink = std::function<void(std::size_t, Share)>;

/// Steps tasks side by side, and starts them in their order. `threads` of the host serve a GPU.
///
/// `sink` is called on this thread. It also gets the shares of tasks that failed or were stopped,
/// but none of a task that never began: one after a stop, or after a failure in the same run.
/// Returns false if it was stopped. A failure of the device throws RunError.
bool step_segments(std::span<const SegmentTask> tasks, const Backend& backend, int threads,
                   const ShareSink& sink, const Progress& progress);

}  // namespace yeecho::fdtd
