#include "solver/fdtd/segments/segment_run.hpp"

#include <fmt/format.h>

#include <utility>

#include "solver/fdtd/backends/filter_times.hpp"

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
  share_.status = Status::interrupted;
  share_.first_step = share_.last_step = next_step_;
  block_.window = window_of(task);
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
  try {
    next_span_ = frame_source_->make(frames_end_ - span);
  } catch (const RunError& error) {
    frame_error_ = error;
  }
}

void SegmentRun::record() {
  if (unrecorded_.empty()) return;
  const BlockFormat& format = segments().format;
  const Plan& plan = *segments().plan;
  const double samples_per_step = plan.timeline.sample_rate * plan.schedule.dt;
  // The field is Re(r exp(-i phase)), so r is the slow part of twice the field times exp(i phase).
  for (Complex& value : unrecorded_) value *= 2 * samples_per_step;
  const auto first =
      static_cast<double>(share_.last_step - format.steps - plan.schedule.lead_steps);
  std::span<const Complex> left = unrecorded_;
  for (int bin = 0; bin < format.bins(); ++bin) {
    for (int point = 0; point < scheme::bin_points; ++point) {
      const double steps =
          first + 0.5 + (bin + (1 + scheme::bin_point(point)) / 2) * format.bin_steps;
      share_.received.add(steps * samples_per_step, left.first(format.signals()));
      left = left.subspan(format.signals());
    }
  }
  unrecorded_.clear();
}

void SegmentRun::catch_up() {
  record();
  make_frames();
}

void SegmentRun::fail(const RunError& error) {
  share_.status = Status::failed;
  share_.failure = error;
}

SegmentBlock* SegmentRun::open_block(SegmentStepper& stepper) {
  make_frames();
  if (frame_error_) {
    fail(*frame_error_);
    return nullptr;
  }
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
    frames_ = std::move(span->frames);
    block_.new_frames = &frames_;
    // The interval never grows, because ripples outlast the layer that made them.
    block_.filter_interval = shorter_interval(block_.filter_interval, span->filter_interval);
    share_.suddenness = frame_source_->suddenness();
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
  share_.seconds += seconds;
  frames_ = {};
  double size = block_.size;
  for (const Complex& value : block_.mixed) size += std::norm(value);
  const bool finite = std::isfinite(size);
  const bool silent = block_.size == 0 && block_.window.at(next_step_) > 1e-3;
  if (!finite || silent) {
    fail(RunError(
        fmt::format("the field at the antenna is {} by t = {:.4g} s; try another --backend",
                    finite ? "still zero after the source has fired," : "not finite",
                    segments().plan->schedule.time(next_step_))));
    return;
  }
  for (std::size_t k = 0; k < block_.stops.size(); ++k)
    share_.snapshots.emplace(block_.first_step + block_.stops[k], std::move(block_.states.at(k)));
  tail_.take(block_);
  unrecorded_.swap(block_.mixed);
  share_.last_step = next_step_;

  const bool is_over = next_step_ == segments().end() || tail_.is_over();
  if (!is_over && next_step_ < segments().latest_end(task_.index)) return;
  if (!is_over) share_.ringing = padded(grid_->state(), segments().problem.nodes());
  share_.status = Status::complete;
}

Share SegmentRun::finish() {
  record();
  grid_.reset();
  return std::move(share_);
}

}  // namespace yeecho::fdtd
