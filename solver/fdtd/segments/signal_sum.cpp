#include "solver/fdtd/segments/signal_sum.hpp"
#include "solver/fdtd/segments/receiver.hpp"

#include <algorithm>

namespace yeecho::fdtd {
namespace {

void add_to(State& sum, const State& part) {
  const auto add = [](std::vector<double>& to, const std::vector<double>& values) {
    std::ranges::transform(to, values, to.begin(), std::plus());
  };
  for (int axis = 0; axis < 3; ++axis) {
    add(sum.e[axis], part.e[axis]);
    add(sum.v[axis], part.v[axis]);
  }
  add(sum.by, part.by);
  add(sum.bz, part.bz);
}

}  // namespace

SignalSum::SignalSum(const Segments& segments, SnapshotFeed::Sink sink)
    : segments_(segments), feed_(*segments.plan, std::move(sink)) {
  const std::vector<Complex> zeros(segments.plan->timeline.samples);
  reception_.channels.assign(segments.start_times.size() * segments.format.tones,
                             {{}, zeros, zeros});
  result_.time_segments = static_cast<std::int64_t>(segments.per_start);
}

void SignalSum::take(SegmentSignal signal, const Problem& stepped) {
  const std::size_t tones = segments_.format.tones;
  add_samples(signal.received, segments_.format,
              std::span(reception_.channels).subspan(next_ / segments_.per_start * tones, tones));

  for (auto& [step, state] : signal.snapshots) {
    if (const auto sum = snapshots_.find(step); sum != snapshots_.end()) {
      add_to(sum->second, state);
    } else {
      snapshots_.emplace(step, std::move(state));
    }
  }
  if (signal.ringing && ringing_) add_to(*ringing_, *signal.ringing);
  if (signal.ringing && !ringing_) ringing_ = std::move(signal.ringing);

  suddenness_.take(signal.suddenness);
  result_.solver_seconds += signal.seconds;
  result_.stepped_updates +=
      (signal.last_step - signal.first_step) * static_cast<std::int64_t>(stepped.cells);
  if (signal.status == Status::complete) return;
  gap_ = std::min(gap_.value_or(segments_.next_cut(next_)), signal.last_step);
  if (!result_.failure) result_.failure = signal.failure;
}

void SignalSum::emit_snapshots(std::int64_t up_to) {
  for (std::int64_t step = feed_.due(); step <= std::min(up_to, gap_.value_or(up_to));
       step = feed_.due()) {
    snapshots_.erase(snapshots_.begin(), snapshots_.lower_bound(step));
    // No segment has begun at step 0.
    const auto error =
        feed_.take(snapshots_.try_emplace(step, segments_.problem.nodes()).first->second);
    if (!error) continue;
    if (!result_.failure) result_.failure = error;
    gap_ = step - 1;
  }
}

void SignalSum::pass_on(std::int64_t step, State state) {
  snapshots_.clear();
  snapshots_.emplace(step, std::move(state));
  emit_snapshots(step);
}

void SignalSum::add(SegmentSignal own, std::optional<SegmentSignal> carried) {
  ringing_.reset();
  take(std::move(own), segments_.problem_of(next_));
  if (carried) take(std::move(*carried), segments_.problem);
  if (next_ < segments_.per_start) emit_snapshots(segments_.next_cut(next_));
  if (!gap_) ++next_;
}

Result SignalSum::finish() {
  const Plan& plan = *segments_.plan;
  const Timeline& timeline = plan.timeline;
  const std::size_t starts = next_ / segments_.per_start;
  const std::int64_t steps =
      std::min(gap_.value_or(segments_.first_step(next_)), plan.schedule.expected_steps);
  result_.steps = static_cast<std::int64_t>(starts) * plan.schedule.expected_steps + steps;
  result_.status = result_.failure             ? Status::failed
                   : next_ < segments_.count() ? Status::interrupted
                                               : Status::complete;
  result_.sudden_change = suddenness_.sudden_change();

  // As for a pulse, the steps that only fill the last block of a lone segment do not count.
  if (segments_.count() == 1)
    result_.stepped_updates = result_.steps * static_cast<std::int64_t>(plan.cells());

  const std::size_t samples = starts > 0 ? timeline.samples : complete_samples(plan, steps);
  const std::vector<Tone> tones = plan.experiment.waveform().tones();
  reception_.channels.resize(std::max<std::size_t>(starts, 1) * tones.size());
  label(reception_, tones, timeline.sample_rate, 0, samples);
  result_.reception = std::move(reception_);
  return std::move(result_);
}

}  // namespace yeecho::fdtd
