#include "solver/run/case_run.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "solver/model/errors.hpp"
#include "solver/run/snapshots.hpp"

namespace yeecho {

CaseRun::CaseRun(const Plan& plan, Stepper& stepper, std::size_t index, bool media_ahead)
    : plan_(plan), stepper_(stepper), index_(index), recording_(make_recording(plan)) {
  if (plan.schedule.hold_steps == 0) return;
  medium_ = std::make_unique<ChangingMedium>(plan, media_ahead);
  if (!plan.schedule.snapshot_steps.empty())
    snapshot_density_.emplace(plan.spec.plasma, plan.plasma.x);
}

bool CaseRun::running() const {
  const auto end = recording_->end();
  return !failure_ && !(end && steps_ >= *end);
}

std::int64_t CaseRun::horizon() const { return recording_->soonest_end(); }

std::int64_t CaseRun::next_event() const {
  const std::vector<std::int64_t>& snapshots = plan_.schedule.snapshot_steps;
  constexpr std::int64_t never = std::numeric_limits<std::int64_t>::max();
  return std::min(snapshots_taken_ < snapshots.size() ? snapshots[snapshots_taken_] : never,
                  medium_ ? medium_->due() : never);
}

void CaseRun::unless_it_fails(const std::function<void()>& work) {
  try {
    if (!failure_) work();
  } catch (const RunError& error) {
    failure_ = error.what();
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

void CaseRun::update_medium() {
  if (!medium_ || medium_->due() != steps_) return;
  std::vector<double> plasma;
  unless_it_fails([&] { plasma = medium_->take(); });
  if (!failure_) stepper_.set_plasma(index_, plasma);
}

PortSignals CaseRun::open_stretch(std::size_t count) {
  const std::int64_t first = steps_ + (open_ == 0 ? 0 : std::ssize(older_.ez));
  Stretch& stretch = open_++ == 0 ? older_ : newer_;
  std::vector<double>& launched = stretch.launched;
  std::vector<double>& launched_mean = stretch.launched_mean;
  launched.resize(count + 1);
  launched_field(plan_.spec.source, plan_.schedule, first, launched);
  launched_mean.resize(count);
#pragma omp simd
  for (std::size_t n = 0; n < count; ++n) launched_mean[n] = (launched[n] + launched[n + 1]) / 2;
  // A value that the backend never writes must not pass for a field.
  constexpr double unwritten = std::numeric_limits<double>::quiet_NaN();
  stretch.ez.assign(count, unwritten);
  stretch.ey.assign(plan_.problem.cell_type == CellType::full ? count : 0, unwritten);
  return {index_, launched_mean, stretch.ez, stretch.ey};
}

void CaseRun::absorb() {
  if (!failure_) take(older_);
  if (--open_ > 0) std::swap(older_, newer_);
}

void CaseRun::take(Stretch& stretch) {
  const std::vector<double>& launched = stretch.launched;
  std::vector<double>& ez = stretch.ez;
  std::vector<double>& ey = stretch.ey;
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
    failure_ = fmt::format("the field at the antenna is {} by t = {:.4g} s; try another --backend",
                           finite ? "still zero after the source has fired," : "not finite",
                           plan_.schedule.time(after));
    return;
  }
  recording_->take(ez, ey);
  steps_ = after;
}

Result CaseRun::result() const {
  Result result;
  result.status = failure_ ? Status::failed : running() ? Status::interrupted : Status::complete;
  result.failure = failure_.value_or("");
  result.steps = std::min(steps_, recording_->end().value_or(steps_));
  recording_->finish(result);
  if (const auto warning = medium_ ? medium_->warning() : std::nullopt)
    result.warnings.push_back(*warning);
  return result;
}

}  // namespace yeecho
