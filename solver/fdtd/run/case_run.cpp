#include "solver/fdtd/run/case_run.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "solver/core/errors.hpp"
#include "solver/core/reductions.hpp"
#include "solver/fdtd/backends/filter_times.hpp"

namespace yeecho::fdtd {
namespace {

/// A value that the backend never writes must not pass for a field.
constexpr double unwritten = std::numeric_limits<double>::quiet_NaN();

}  // namespace

CaseRun::CaseRun(const Plan& plan, Stepper& stepper, std::size_t index, SnapshotFeed::Sink sink)
    : plan_(plan),
      stepper_(stepper),
      index_(index),
      recording_(make_recording(plan)),
      snapshots_(plan, std::move(sink)) {
  const std::int64_t interval = plan.schedule.density_update_interval;
  if (interval == 0) return;
  updates_ = std::make_unique<PlasmaUpdates>(plan);
  // The first interval whose middle is after t = 0.
  next_update_ = (plan.schedule.lead_steps + (interval + 1) / 2) / interval * interval;
}

bool CaseRun::running() const {
  const auto end = recording_->end();
  return !failure_ && !(end && steps_ >= *end);
}

std::int64_t CaseRun::earliest_end() const { return recording_->earliest_end(); }

std::int64_t CaseRun::next_event() const { return std::min(snapshots_.due(), next_update_); }

void CaseRun::take_due_snapshots() {
  while (!failure_ && snapshots_.due() == steps_)
    failure_ = snapshots_.take(stepper_.state(index_));
}

void CaseRun::update_density() {
  if (next_update_ != steps_) return;
  std::vector<double> wp_dt_squared;
  try {
    wp_dt_squared = updates_->next(steps_);
  } catch (const RunError& error) {
    failure_ = error;  // That ends this case, but not its batch.
    return;
  }
  next_update_ += plan_.schedule.density_update_interval;
  stepper_.set_wp_dt_squared(index_, wp_dt_squared);
  require_filter(updates_->filter_interval(wp_dt_squared));
}

void CaseRun::require_filter(std::int64_t interval) {
  if (shorter_interval(filter_interval_, interval) == filter_interval_) return;
  filter_interval_ = interval;
  stepper_.set_filter_interval(index_, interval);
}

PortSignals CaseRun::open_block(std::size_t count) {
  const std::int64_t first = steps_ + (open_ == 0 ? 0 : std::ssize(older_.ez));
  StepBlock& block = open_++ == 0 ? older_ : newer_;
  const Waveform& waveform = plan_.experiment.waveform();
  std::size_t sounding = count;
  if (const PulseShape* pulse = waveform.pulse()) {
    // This rounds up, with a step to spare.
    const double left = (pulse->half_length() - plan_.schedule.time(first)) / plan_.schedule.dt + 2;
    sounding = static_cast<std::size_t>(std::clamp(left, 0.0, static_cast<double>(count)));
  }
  std::vector<double>& launched = block.launched;
  std::vector<double>& launched_mean = block.launched_mean;
  launched.resize(sounding + 1);
  waveform.launch(plan_.schedule, first, launched);
  launched_mean.resize(sounding);
  for (std::size_t n = 0; n < launched_mean.size(); ++n)
    launched_mean[n] = (launched[n] + launched[n + 1]) / 2;
  block.ez.resize(count, unwritten);
  block.ey.resize(plan_.problem.equations == Equations::full ? count : 0, unwritten);
  return {index_, launched_mean, block.ez, block.ey};
}

void CaseRun::record_block() {
  if (!failure_) record(older_);
  // They are in the cache now, and will not be when the next block opens.
  std::ranges::fill(older_.ez, unwritten);
  std::ranges::fill(older_.ey, unwritten);
  if (--open_ > 0) std::swap(older_, newer_);
}

void CaseRun::record(StepBlock& block) {
  const std::vector<double>& launched = block.launched;
  std::vector<double>& ez = block.ez;
  std::vector<double>& ey = block.ey;
  const double size = summed_sizes(ez) + 0 * summed_sizes(ey);
  for (std::size_t n = 1; n < launched.size(); ++n) ez[n - 1] -= launched[n];
  for (double& value : ey) value = -value;  // `cross` lies along x × z.
  const auto is_loud = [](double value) { return std::abs(value) > audible_source; };
  const std::int64_t after = steps_ + std::ssize(ez);
  failure_ = check_port(size, size == 0 && std::ranges::any_of(launched, is_loud),
                        plan_.schedule.time(after));
  if (failure_) return;
  recording_->take(ez, ey);
  steps_ = after;
}

Result CaseRun::result() const {
  Result result;
  result.status = failure_ ? Status::failed : running() ? Status::interrupted : Status::complete;
  result.failure = failure_;
  result.steps = std::min(steps_, recording_->end().value_or(steps_));
  recording_->finish(result);
  if (updates_) result.sudden_change = updates_->suddenness().sudden_change();
  return result;
}

}  // namespace yeecho::fdtd
