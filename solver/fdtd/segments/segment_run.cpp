#include "solver/fdtd/segments/segment_run.hpp"

#include <utility>

#include "solver/fdtd/backends/backend.hpp"
#include "solver/fdtd/backends/filter_times.hpp"
#include "solver/fdtd/segments/receiver.hpp"

namespace yeecho::fdtd {
namespace {

SourceWindow window_of(const SegmentTask& task) {
  const Segments& segments = *task.segments;
  if (task.carried != nullptr) return {0, 0, segments.fade_steps};
  return {segments.first_step(task.index), segments.next_cut(task.index), segments.fade_steps};
}

std::int64_t first_step_of(const SegmentTask& task) {
  return task.carried != nullptr ? task.segments->latest_end(task.index - 1)
                                 : task.segments->first_step(task.index);
}

State padded(State state, std::size_t nodes) {
  for (auto* vector : {&state.e, &state.v}) {
    for (std::vector<double>& values : *vector) values.resize(nodes);
  }
  state.by.resize(nodes);
  state.bz.resize(nodes);
  return state;
}

}  // namespace

SegmentRun::SegmentRun(const SegmentTask& task)
    : task_(task),
      expected_end_(task.carried != nullptr ? segments().latest_end(task.index)
                                            : segments().expected_end(task.index)),
      tail_(segments(), task.carried != nullptr ? first_step_of(task)
                                                : segments().next_cut(task.index) +
                                                      std::llround(segments().fade_steps)),
      next_step_(first_step_of(task)) {
  signal_.status = Status::interrupted;
  signal_.first_step = signal_.last_step = next_step_;
  block_.window = window_of(task);
  block_.take_state = [this](int stop, State state) {
    take_snapshot(block_.first_step + stop, std::move(state));
  };
  block_.filter_interval = segments().problem.filter_interval;
}

bool SegmentRun::needs_frames() const {
  return segments().format.density_update_interval != 0 && next_step_ >= frames_end_ &&
         next_step_ < segments().latest_end(task_.index);
}

void SegmentRun::make_frames() {
  if (!needs_frames()) return;
  const Segments& all = segments();
  if (!frame_source_) {
    frame_source_ = std::make_unique<FrameSource>(
        *all.plan, all.plasma->starting_at(all.start_times[task_.index / all.per_start]),
        task_.problem().nodes());
  }
  const std::int64_t span = FrameSource::span_updates * all.format.density_update_interval;
  frames_end_ = (next_step_ / span + 1) * span;
  next_span_ = frame_source_->make(frames_end_ - span);
}

void SegmentRun::record() {
  if (unrecorded_.empty()) return;
  const BlockFormat& format = segments().format;
  filter_bins(*segments().plan, format, signal_.last_step - format.steps, unrecorded_,
              signal_.received);
  unrecorded_.clear();
}

void SegmentRun::catch_up() {
  record();
  make_frames();
}

void SegmentRun::fail(const RunError& error) {
  signal_.status = Status::failed;
  signal_.failure = error;
}

void SegmentRun::take_snapshot(std::int64_t step, State state) {
  if (span_.failure && span_.failed_step < step) return;
  if (task_.take_snapshot) return task_.take_snapshot(step, std::move(state));
  signal_.snapshots.emplace(step, std::move(state));
}

SegmentBlock* SegmentRun::open_block(SegmentStepper& stepper) {
  make_frames();
  const Plan& plan = *segments().plan;
  if (!grid_) {
    grid_ = stepper.load(task_.problem(), plan.schedule, plan.experiment.waveform().tones());
    if (task_.carried != nullptr) grid_->set_state(*task_.carried);
  }
  block_.grid = grid_.get();
  block_.first_step = next_step_;
  next_step_ += segments().format.steps;
  block_.new_frames = nullptr;
  if (auto span = std::exchange(next_span_, {})) {
    span_ = std::move(*span);
    block_.new_frames = &span_.frames;
    // The interval never grows, because ripples outlast the layer that made them.
    block_.filter_interval = shorter_interval(block_.filter_interval, span_.filter_interval);
    signal_.suddenness = frame_source_->suddenness();
  }
  block_.stops.clear();
  if (task_.index < segments().per_start) {  // The snapshots of a burst show its first chirp.
    const std::vector<std::int64_t>& due = plan.schedule.snapshot_steps;
    for (auto step = std::ranges::upper_bound(due, block_.first_step);
         step != due.end() && *step <= next_step_; step = std::upper_bound(step, due.end(), *step))
      block_.stops.push_back(static_cast<int>(*step - block_.first_step));
  }
  return &block_;
}

void SegmentRun::close_block(double seconds) {
  signal_.seconds += seconds;
  span_.frames = {};
  double size = block_.size;
  for (const Complex& value : block_.mixed) size += 0 * std::norm(value);
  if (const auto error = check_port(size, block_.window.at(next_step_) > audible_source,
                                    segments().plan->schedule.time(next_step_)))
    return fail(*error);
  tail_.take(block_);
  unrecorded_.swap(block_.mixed);
  signal_.last_step = next_step_;
  if (span_.failure && span_.failed_step < next_step_) {
    record();
    signal_.last_step = std::max(span_.failed_step, signal_.first_step);
    return fail(*span_.failure);
  }

  const bool is_over = next_step_ == segments().end() || tail_.is_over();
  if (!is_over && next_step_ < segments().latest_end(task_.index)) return;
  if (!is_over) signal_.ringing = padded(grid_->state(), segments().problem.nodes());
  signal_.status = Status::complete;
}

SegmentSignal SegmentRun::finish() {
  record();
  grid_.reset();
  return std::move(signal_);
}

}  // namespace yeecho::fdtd
