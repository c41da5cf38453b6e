#include "solver/fdtd/segments/frame_source.hpp"

#include <cmath>
#include <numbers>

#include "solver/fdtd/backends/filter_times.hpp"
#include "solver/plasma/turbulence_field.hpp"

namespace yeecho::fdtd {
namespace {

/// Interpolation may change the echo's phase by this many radians, if all its errors had one sign.
constexpr double tolerance = 1e-4;
/// Frames are at most this many radians apart, of the fastest change that the plan has seen.
constexpr double most_phase = 1;
/// A term that may hide a brief event is watched at every update, at this many places.
constexpr std::size_t watched_places = 128;

/// The sum of the distances between `exact` and a blend of the rows that `row(k)` gives.
template <class Row>
double miss_of(const scheme::FrameBlend& blend, const Row& row, std::vector<double> exact) {
  for (int k = 0; k < blend.count; ++k) {
    const std::vector<double>& values = row(blend.first + k);
#pragma omp simd
    for (std::size_t i = 0; i < exact.size(); ++i) exact[i] -= blend.weights[k] * values[i];
  }
  double sum = 0;
#pragma omp simd reduction(+ : sum)
  for (std::size_t i = 0; i < exact.size(); ++i) sum += std::abs(exact[i]);
  return sum;
}

}  // namespace

FrameSource::FrameSource(const Plan& plan, PlasmaUpdates updates, std::size_t nodes)
    : plan_(plan),
      nodes_(nodes),
      interval_(plan.schedule.density_update_interval),
      span_steps_(span_updates * interval_),
      updates_(std::move(updates)) {
  if (changes_only_by_turbulence(plan.experiment.plasma)) return;
  watched_ = plan.experiment.plasma;
  std::erase_if(watched_.fluctuations,
                [](const Fluctuation& term) { return std::holds_alternative<Turbulence>(term); });
  watcher_.emplace(watched_, evenly_spaced(0, plan.experiment.length, watched_places));
}

const std::vector<double>& FrameSource::frame(std::int64_t step) {
  const auto known = frames_.find(step);
  return known != frames_.end() ? known->second
                                : frames_.emplace(step, updates_.at(step)).first->second;
}

/// One update between each two frames is compared with its interpolation. No period fits its place.
bool FrameSource::probes_agree(std::int64_t first_step, std::int64_t spacing) {
  const double omega_dt = 2 * pi * plan_.design.band.low * plan_.schedule.dt;
  const scheme::FrameSteps steps{first_step - spacing, spacing};
  const auto row = [&](int k) -> const auto& { return frame(steps.first_step + k * spacing); };
  const std::int64_t updates = spacing / interval_;
  for (std::int64_t start = first_step; start < first_step + span_steps_; start += spacing) {
    const std::int64_t number = start / spacing;
    const double fraction =
        0.3 + 0.4 * std::fmod(static_cast<double>(number) * std::numbers::phi, 1);
    const std::int64_t probe =
        start + std::llround(fraction * static_cast<double>(updates)) * interval_;
    std::vector<double> exact = updates_.at(probe);
    exact.resize(nodes_);
    // There and back, a change of w on one node changes the phase by about that over w dt.
    if (miss_of(steps.blend(probe), row, std::move(exact)) > tolerance * omega_dt) return false;
  }
  return true;
}

/// The widest spacing, up to `spacing`, that follows the watched terms at every update.
std::int64_t FrameSource::watched_spacing(std::int64_t first_step, std::int64_t spacing) {
  if (!watcher_) return spacing;
  DensitySampler& watcher = *watcher_;
  std::map<std::int64_t, std::vector<double>> known;
  const auto at = [&](std::int64_t step) -> const std::vector<double>& {
    std::vector<double>& density = known[step];
    if (density.empty()) density = watcher.at(updates_.time_of(step));
    return density;
  };
  const double low = plan_.design.band.low;
  const double allowed = tolerance * cutoff_density(low) * watched_places /
                         (2 * pi * low * plan_.experiment.length / speed_of_light);
  for (std::int64_t step = first_step; step < first_step + span_steps_ && spacing > interval_;) {
    const scheme::FrameSteps steps{first_step - spacing, spacing};
    const auto row = [&](int k) -> const auto& { return at(steps.first_step + k * spacing); };
    const bool follows = miss_of(steps.blend(step), row, at(step)) <= allowed;
    step = follows ? step + interval_ : first_step;
    if (!follows) spacing /= 2;
  }
  return spacing;
}

std::int64_t FrameSource::widest_spacing(std::int64_t first_step) {
  const double phase_per_step = 2 * pi * plan_.shift * plan_.schedule.dt;
  std::int64_t spacing = span_steps_;
  while (spacing > interval_ && static_cast<double>(spacing) * phase_per_step > most_phase)
    spacing /= 2;
  try {
    // Frames two updates apart, with their probes, would save nothing.
    for (spacing = watched_spacing(first_step, spacing); spacing > 2 * interval_; spacing /= 2) {
      if (probes_agree(first_step, spacing)) return spacing;
    }
  } catch (const RunError&) {
    return interval_;  // A frame outside the span need not be valid. Single updates will tell.
  }
  return interval_;
}

void FrameSource::append(std::span<const double> wp_dt_squared, DensityFrames& frames) const {
  frames.values.resize(frames.values.size() + nodes_);
  const std::span<float> frame = std::span(frames.values).last(nodes_);
#pragma omp simd
  for (std::size_t i = 0; i < nodes_; ++i) frame[i] = static_cast<float>(wp_dt_squared[i]);
}

FrameSource::Span FrameSource::make(std::int64_t first_step) {
  const std::int64_t spacing = widest_spacing(first_step);
  const std::int64_t end = first_step + span_steps_;
  Span span;
  if (spacing == interval_) {
    span.frames.steps = {first_step, spacing};
    std::vector<double> w = plan_.problem.wp_dt_squared;
    for (std::int64_t step = first_step; step < end; step += spacing) {
      try {
        if (!span.failure) w = updates_.next(step);
      } catch (const RunError& error) {
        span.failure = error;
        span.failed_step = step;
      }
      span.filter_interval = shorter_interval(span.filter_interval, updates_.filter_interval(w));
      append(w, span.frames);
    }
  } else {
    span.frames.steps = {first_step - spacing, spacing};
    for (std::int64_t step = first_step - spacing; step <= end + spacing; step += spacing)
      append(frame(step), span.frames);
    span.filter_interval = updates_.filter_interval(frame(first_step));
  }
  frames_.erase(frames_.begin(), frames_.lower_bound(end - spacing));
  return span;
}

}  // namespace yeecho::fdtd
