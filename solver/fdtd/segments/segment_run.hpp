#pragma once

#include <memory>

#include "solver/fdtd/segments/frame_source.hpp"
#include "solver/fdtd/segments/segment_signal.hpp"
#include "solver/fdtd/segments/tail_watch.hpp"

namespace yeecho::fdtd {

/// A segment to step.
struct SegmentTask {
  const Segments* segments = nullptr;
  std::size_t index = 0;
  /// If set, the task has no source. It takes this ringing of earlier segments from the latest end
  /// of segment `index` - 1 towards that of `index`.
  const State* carried = nullptr;
  /// If set, it takes the state of each snapshot as it comes, and the segment's signal keeps none.
  std::function<void(std::int64_t, State)> take_snapshot = {};

  /// Ringing may come from any earlier zone.
  [[nodiscard]] const Problem& problem() const {
    return carried != nullptr ? segments->problem : segments->problem_of(index);
  }
};

/// The host's side of one segment while it is stepped. For one thread at a time.
class SegmentRun {
 public:
  /// The task must outlive it.
  explicit SegmentRun(const SegmentTask& task);

  [[nodiscard]] const SegmentTask& task() const { return task_; }
  [[nodiscard]] bool running() const { return signal_.status == Status::interrupted; }
  /// If its echo is prompt.
  [[nodiscard]] std::int64_t steps_left() const { return expected_end_ - signal_.last_step; }

  /// Whether `catch_up` has frames to make, which is most of the host's work.
  [[nodiscard]] bool needs_frames() const;
  /// The work that need not lie between two blocks: it filters the last block into the samples, and
  /// makes the frames for the block after the open one.
  void catch_up();

  [[nodiscard]] SegmentBlock* open_block(SegmentStepper& stepper);
  /// Checks that block once it has been stepped, which took this segment `seconds`.
  void close_block(double seconds);

  /// `interrupted` if it is still running. Nothing may follow this.
  [[nodiscard]] SegmentSignal finish();

 private:
  [[nodiscard]] const Segments& segments() const { return *task_.segments; }
  void make_frames();
  void record();
  void fail(const RunError& error);
  void take_snapshot(std::int64_t step, State state);

  const SegmentTask& task_;
  std::int64_t expected_end_;
  SegmentSignal signal_;
  SegmentBlock block_;
  TailWatch tail_;
  std::unique_ptr<SegmentGrid> grid_;
  std::int64_t next_step_;  ///< The first of the next block to be opened.

  std::unique_ptr<FrameSource> frame_source_;
  std::int64_t frames_end_ = 0;  ///< The step up to which frames have been made.
  std::optional<FrameSource::Span> next_span_;
  FrameSource::Span span_;  ///< That of the open block. It has frames only if they are new.
  std::vector<Complex> unrecorded_;  ///< The sums of the block that ends at the signal's last step.
};

}  // namespace yeecho::fdtd
