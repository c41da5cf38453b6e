#pragma once

#include <memory>

#include "solver/fdtd/segments/frame_source.hpp"
#include "solver/fdtd/segments/share.hpp"
#include "solver/fdtd/segments/tail_watch.hpp"

namespace yeecho::fdtd {

/// A segment to step.
struct SegmentTask {
  const Segments* segments = nullptr;
  std::size_t index = 0;
  /// If set, the task has no source. It takes this ringing of earlier segments from the latest end
  /// of segment `index` - 1 towards that of `index`.
  const State* carried = nullptr;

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
  [[nodiscard]] bool running() const { return share_.status == Status::interrupted; }
  /// If its echo is prompt.
  [[nodiscard]] std::int64_t steps_left() const { return expected_end_ - share_.last_step; }

  /// Whether `catch_up` has frames to make, which is most of the host's work.
  [[nodiscard]] bool needs_frames() const;
  /// The work that need not lie between two blocks: it filters the last block into the samples, and
  /// makes the frames for the block after the open one.
  void catch_up();

  /// The next block, or null if the segment has failed.
  [[nodiscard]] SegmentBlock* open_block(SegmentStepper& stepper);
  /// Checks that block once it has been stepped, which took this segment `seconds`.
  void close_block(double seconds);

  /// `interrupted` if it is still running. Nothing may follow this.
  [[nodiscard]] Share finish();

 private:
  [[nodiscard]] const Segments& segments() const { return *task_.segments; }
  void make_frames();
  void record();
  void fail(const RunError& error);

  const SegmentTask& task_;
  std::int64_t expected_end_;
  Share share_;
  SegmentBlock block_;
  TailWatch tail_;
  std::unique_ptr<SegmentGrid> grid_;
  std::int64_t next_step_;  ///< The first of the next block to be opened.

  std::unique_ptr<FrameSource> frame_source_;
  std::int64_t frames_end_ = 0;  ///< The step up to which frames have been made.
  std::optional<FrameSource::Span> next_span_;
  std::optional<RunError> frame_error_;  ///< In place of the next span.
  DensityFrames frames_;                 ///< Those of the open block, if they are new.

  std::vector<Complex> unrecorded_;  ///< The sums of the block that ends at the share's last step.
};

}  // namespace yeecho::fdtd
