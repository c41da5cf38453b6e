#pragma once

#include "solver/core/progress.hpp"
#include "solver/fdtd/backends/backend.hpp"
#include "solver/fdtd/segments/segment_run.hpp"

namespace yeecho::fdtd {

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
