#include "solver/fdtd/run/case_run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "solver/core/errors.hpp"
#include "solver/fdtd/backends/filter_times.hpp"
#include "solver/fdtd/run/snapshots.hpp"

namespace yeecho::fdtd {

CaseRun::CaseRun(const Plan& plan, Stepper& stepper, std::size_t index, bool updates_in_background)
    : plan_(plan), stepper_(stepper), index_(index), recording_(make_recording(plan)) {
  if (plan.schedule.density_update_interval == 0) return;
  density_updates_ = std::make_unique<DensityUpdates>(plan, updates_in_background);
  if (!plan.schedule.snapshot_steps.empty())
    snapshot_density_.emplace(plan.experiment.plasma, plan.plasma().x);
}

bool CaseRun::running() const {
  const auto end = recording_->end();
  return !failure_ && !(end && steps_ >= *end);
}

std::int64_t CaseRun::earliest_end() const { return recording_->earliest_end(); }

std::int64_t CaseRun::next_event() const {
  const std::vector<std::int64_t>& snapshots = plan_.schedule.snapshot_steps;
  constexpr std::int64_t never = std::numeric_limits<std::int64_t>::max();
  return std::min(snapshots_taken_ < snapshots.size() ? snapshots[snapshots_taken_] : never,
                  density_updates_ ? density_updates_->due() : never);
}

void CaseRun::unless_it_fails(const std::function<void()>& work) {
  try {
    if (!failure_) work();
  } catch (const RunError& error) {
    failure_ = error;
  }
}

void CaseRun::take_due_snapshots(const SnapshotSink& sink) {
  const std::vector<std::int64_t>& due = plan_.schedule.snapshot_steps;
  for (; snapshots_taken_ < due.size() && due[snapshots_taken_] == steps_; ++snapshots_taken_) {
    if (!sink) continue;
    const State state = stepper_.state(index_);
    Snapshot snapshot;
    unless_it_fails([&] {
      snapshot = snapshot_of(state, plan_, steps_);
      if (snapshot_density_) snapshot.density = snapshot_density_->at(std::max(snapshot.time, 0.0));
    });
    if (!failure_) sink(index_, snapshot);
  }
}

void CaseRun::update_density() {
  if (!density_updates_ || density_updates_->due() != steps_) return;
  DensityUpdates::NewPlasma plasma;
  unless_it_fails([&] { plasma = density_updates_->take(); });
  if (failure_) return;
  stepper_.set_wp_dt_squared(index_, plasma.wp_dt_squared);
  require_filter(plasma.filter_interval);
}

void CaseRun::require_filter(std::int64_t interval) {
  if (shorter_interval(filter_interval_, interval) == filter_interval_) return;
  filter_interval_ = interval;
  stepper_.set_filter_interval(index_, interval);
}

PortSignals CaseRun::open_block(std::size_t count) {
  const std::int64_t first = steps_ + (open_ == 0 ? 0 : std::ssize(older_.ez));
  StepBlock& block = open_++ == 0 ? older_ : newer_;
  std::vector<double>& launched = block.launched;
  std::vector<double>& launched_mean = block.launched_mean;
  launched.resize(count + 1);
  plan_.experiment.waveform().launch(plan_.schedule, first, launched);
  launched_mean.resize(count);
#pragma omp simd
  for (std::size_t n = 0; n < count; ++n) launched_mean[n] = (launched[n] + launched[n + 1]) / 2;
  // A value that the backend never writes must not pass for a field.
  constexpr double unwritten = std::numeric_limits<double>::quiet_NaN();
  block.ez.assign(count, unwritten);
  block.ey.assign(plan_.problem.equations == Equations::full ? count : 0, unwritten);
  return {index_, launched_mean, block.ez, block.ey};
}

void CaseRun::record_block() {
  if (!failure_) record(older_);
  if (--open_ > 0) std::swap(older_, newer_);
}

void CaseRun::record(StepBlock& block) {
  const std::vector<double>& launched = block.launched;
  std::vector<double>& ez = block.ez;
  std::vector<double>& ey = block.ey;
  const bool silent =
      std::ranges::all_of(ez, [](double value) { return value == 0; }) &&
      std::ranges::any_of(launched, [](double value) { return std::abs(value) > 1e-3; });
  double size = 0;
#pragma omp simd reduction(+ : size)
  for (std::size_t n = 0; n < ez.size(); ++n) {
    ez[n] -= launched[n + 1];
    size += std::abs(ez[n]);
  }
#pragma omp simd reduction(+ : size)
  for (std::size_t n = 0; n < ey.size(); ++n) {
    ey[n] = -ey[n];  // `cross` lies along x × z.
    size += std::abs(ey[n]);
  }
  const bool finite = std::isfinite(size);
  const std::int64_t after = steps_ + std::ssize(ez);
  if (!finite || silent) {
    failure_.emplace(
        fmt::format("the field at the antenna is {} by t = {:.4g} s; try another --backend",
                    finite ? "still zero after the source has fired," : "not finite",
                    plan_.schedule.time(after)));
    return;
  }
  recording_->take(ez, ey);
  steps_ = after;
}

Result CaseRun::result() const {
  Result result;
  result.status = failure_ ? Status::failed : running() ? Status::interrupted : Status::complete;
  result.failure = failure_;
  result.steps = std::min(steps_, recording_->end().value_or(steps_));
  recording_->finish(result);
  if (density_updates_) result.warnings = result.warnings + density_updates_->warnings();
  return result;
}

}  // namespace yeecho::fdtd
