#include "solver/fdtd/segments/share_sum.hpp"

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

ShareSum::ShareSum(const Segments& segments, StateSink sink)
    : segments_(segments), sink_(std::move(sink)) {
  const std::vector<Complex> zeros(segments.plan->timeline.samples);
  reception_.channels.assign(segments.start_times.size() * segments.format.tones,
                             {{}, zeros, zeros});
  result_.time_segments = static_cast<std::int64_t>(segments.per_start);
}

void ShareSum::take(Share share, const Problem& stepped) {
  const std::size_t tones = segments_.format.tones;
  const std::size_t signals = segments_.format.signals();
  const std::span channels =
      std::span(reception_.channels).subspan(next_ / segments_.per_start * tones, tones);
  std::int64_t sample = share.received.first_sample;
  for (std::span left(share.received.values); !left.empty();
       left = left.subspan(signals), ++sample) {
    if (sample < 0 || sample >= std::ssize(channels.front().co)) continue;
    auto value = left.begin();
    for (Channel& channel : channels) {
      channel.co[sample] += *value++;
      if (signals > tones) channel.cross[sample] -= *value++;  // `cross` lies along x × z = -y.
    }
  }
  for (auto& [step, state] : share.snapshots) {
    if (const auto sum = snapshots_.find(step); sum != snapshots_.end()) {
      add_to(sum->second, state);
    } else {
      snapshots_.emplace(step, std::move(state));
    }
  }
  if (share.ringing && ringing_) add_to(*ringing_, *share.ringing);
  if (share.ringing && !ringing_) ringing_ = std::move(share.ringing);

  suddenness_.take(share.suddenness);
  result_.solver_seconds += share.seconds;
  result_.stepped_updates +=
      (share.last_step - share.first_step) * static_cast<std::int64_t>(stepped.cells);
  if (share.status == Status::complete) return;
  gap_ = std::min(gap_.value_or(segments_.next_cut(next_)), share.last_step);
  if (!result_.failure) result_.failure = share.failure;
}

void ShareSum::emit_snapshots(std::int64_t up_to) {
  const std::vector<std::int64_t>& due = segments_.plan->schedule.snapshot_steps;
  for (; snapshots_emitted_ < due.size() && due[snapshots_emitted_] <= up_to;
       ++snapshots_emitted_) {
    const std::int64_t step = due[snapshots_emitted_];
    snapshots_.erase(snapshots_.begin(), snapshots_.lower_bound(step));
    try {
      if (sink_) sink_(step, snapshots_.try_emplace(step, segments_.problem.nodes()).first->second);
    } catch (const RunError& error) {
      result_.failure = error;
      gap_ = step;
      return;
    }
  }
}

void ShareSum::add(Share own, std::optional<Share> carried) {
  ringing_.reset();
  take(std::move(own), segments_.problem_of(next_));
  if (carried) take(std::move(*carried), segments_.problem);
  if (next_ < segments_.per_start) emit_snapshots(gap_.value_or(segments_.next_cut(next_)));
  if (!gap_) ++next_;
}

Result ShareSum::finish() {
  const Plan& plan = *segments_.plan;
  const Timeline& timeline = plan.timeline;
  const std::size_t starts = next_ / segments_.per_start;
  const std::int64_t steps =
      std::min(gap_.value_or(segments_.first_step(next_)), plan.schedule.expected_steps);
  result_.steps = static_cast<std::int64_t>(starts) * plan.schedule.expected_steps + steps;
  result_.status = result_.failure             ? Status::failed
                   : next_ < segments_.count() ? Status::interrupted
                                               : Status::complete;
  result_.warnings = suddenness_.warnings(plan.schedule);

  const double whole =
      std::floor(plan.schedule.time(steps) * timeline.sample_rate) + 1 - IqReceiver::reach;
  const std::size_t samples =
      starts > 0
          ? timeline.samples
          : static_cast<std::size_t>(std::clamp(whole, 0.0, static_cast<double>(timeline.samples)));
  const std::vector<Tone> tones = plan.experiment.waveform().tones();
  reception_.channels.resize(std::max<std::size_t>(starts, 1) * tones.size());
  label(reception_, tones, timeline.sample_rate, 0, samples);
  result_.reception = std::move(reception_);
  return std::move(result_);
}

}  // namespace yeecho::fdtd
