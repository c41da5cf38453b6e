#include "solver/fdtd/run/simulation.hpp"

#include <algorithm>
#include <cassert>
#include <chrono>
#include <queue>
#include <utility>

#include "solver/fdtd/grid/filter_interval.hpp"
#include "solver/fdtd/plan/snapshots.hpp"

namespace yeecho::fdtd {
namespace {

/// But for the rounding of a change of axes and units, in fields of about 1 V/m.
bool same_fields(const State& a, const State& b) {
  const auto same = [](const std::vector<double>& first, const std::vector<double>& second) {
    return std::ranges::equal(first, second,
                              [](double u, double v) { return std::abs(u - v) < 1e-14; });
  };
  return std::ranges::equal(a.e, b.e, same) && same(a.by, b.by) && same(a.bz, b.bz);
}

}  // namespace

Simulation::Simulation(std::vector<const Plan*> plans, const Backend& backend,
                       std::span<const SnapshotFeed::Sink> sinks)
    : plans_(std::move(plans)),
      caller_changes_(plans_.size()),
      pipelined_(backend.is_accelerator() && plans_.size() == 1),
      shares_device_(backend.is_accelerator() && !pipelined_),
      updates_between_pauses_(backend.is_accelerator() ? 4e9 : 5e6),
      clock_(backend.clock()) {
  stepper_ = backend.load(problems_of(plans_));
  runs_.reserve(plans_.size());
  for (std::size_t k = 0; k < plans_.size(); ++k) {
    runs_.emplace_back(*plans_[k], *stepper_, k, sinks.empty() ? nullptr : sinks[k])
        .take_due_snapshots();
  }
}

bool Simulation::running() const { return std::ranges::any_of(runs_, &CaseRun::running); }

double Simulation::fraction_done() const {
  double done = 0;
  double total = 0;
  for (const CaseRun& run : runs_) {
    done += static_cast<double>(run.steps());
    total += static_cast<double>(run.running() ? run.earliest_end() : run.steps());
  }
  return done / total;
}

std::int64_t Simulation::next_block(std::int64_t started, std::int64_t end) const {
  std::int64_t last_end = 0;
  for (const CaseRun& run : runs_) {
    if (run.running()) last_end = std::max(last_end, run.earliest_end());
  }
  if (last_end == 0) return 0;
  constexpr std::int64_t most = longest_step_block;
  constexpr std::int64_t shortest = 2048;  // A shorter block is not worth a launch.
  // The run may end with the block that is under way. If it does not, the device should not wait
  // for the host to see that. A caller may read the fields at the end, so its run must stop there.
  const Plan& plan = *plans_.front();
  if (started > steps_ && started >= last_end && plan.control == Control::case_alone)
    return std::min({shortest, end - started, plan.schedule.most_steps - started});
  end = std::min(end, last_end);
  // With two half blocks, the device steps the second while the host checks whether the echo goes
  // on. A short first block starts the device sooner.
  const std::int64_t half =
      pipelined_ ? std::max(std::min((end - steps_ + 1) / 2, 2 * started), shortest) : most;
  const std::int64_t steps = std::min({most, half, end - started});
  return end - started - steps < shortest / 8 ? std::min(end - started, most) : steps;
}

void Simulation::advance(std::int64_t most) {
  {
    const SharedClock::Interval timed(clock_, seconds_);
    step_to_next_pause(most);
  }
  for (CaseRun& run : runs_) run.take_due_snapshots();
}

void Simulation::step_to_next_pause(std::int64_t most) {
  const auto start = std::chrono::steady_clock::now();
  double nodes = 0;
  for (std::size_t index = 0; index < runs_.size(); ++index) {
    if (runs_[index].running()) runs_[index].update_density();
    if (!runs_[index].running()) continue;
    most = std::min(most, runs_[index].next_event() - steps_);
    nodes += static_cast<double>(plans_[index]->problem.nodes());
  }
  if (nodes == 0) return;
  if (shares_device_)
    return finish_block(
        start_block(steps_, std::min(most, shared_step_block - steps_ % shared_step_block)));
  const std::int64_t first = steps_;
  step_to(first + std::min(most, static_cast<std::int64_t>(updates_between_pauses_ / nodes) + 1));

  // Pauses spread out until they cost nothing, yet let a stop be prompt.
  constexpr double aim = 0.1;
  const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
  const double fitting = static_cast<double>(steps_ - first) * nodes * aim / took.count();
  double& updates = updates_between_pauses_;
  updates = took.count() > aim ? std::max(fitting, updates / 2)
                               : std::clamp(fitting, updates, 8 * updates);
}

std::vector<PortSignals> Simulation::start_block(std::int64_t started, std::int64_t count) {
  std::vector<PortSignals> ports;
  for (CaseRun& run : runs_) {
    if (run.running()) ports.push_back(run.open_block(static_cast<std::size_t>(count)));
  }
  stepper_->start(started, ports);
  return ports;
}

void Simulation::finish_block(const std::vector<PortSignals>& ports) {
  stepper_->finish();
  steps_ += std::ssize(ports.front().ez);
  for (const PortSignals& port : ports) runs_[port.problem].record_block();
}

void Simulation::step_to(std::int64_t end) {
  // The first guess of `end` is made for a fast device.
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(250);
  std::queue<std::vector<PortSignals>> under_way;
  for (std::int64_t started = steps_;;) {
    const std::int64_t count =
        under_way.size() < (pipelined_ ? 2U : 1U) ? next_block(started, end) : 0;
    if (count > 0) {
      under_way.push(start_block(started, count));
      started += count;
      continue;
    }
    if (under_way.empty()) return;
    finish_block(under_way.front());
    under_way.pop();
    if (!running()) {
      has_spare_block_ = !under_way.empty();
      return;
    }
    if (std::chrono::steady_clock::now() > deadline) end = started;
  }
}

void Simulation::finish() {
  if (std::exchange(has_spare_block_, false)) stepper_->finish();
}

Result Simulation::result(std::size_t index) const {
  Result result = runs_.at(index).result();
  const auto work = [&](std::size_t k) {
    return static_cast<double>(runs_[k].steps() + 1) *
           static_cast<double>(plans_[k]->problem.nodes());
  };
  double total = 0;
  for (std::size_t k = 0; k < runs_.size(); ++k) total += work(k);
  result.solver_seconds = seconds_ * work(index) / total;
  return result;
}

Snapshot Simulation::fields(std::size_t index) {
  return snapshot_of(stepper_->state(index), *plans_[index], runs_.at(index).steps());
}

void Simulation::set_fields(std::size_t index, const Snapshot& fields) {
  const State before = stepper_->state(index);
  State state = before;
  put_fields(fields, *plans_[index], state);
  stepper_->set_state(index, state);
  // Handing back what was read must not change the filter, and with it the result.
  if (same_fields(before, state)) return;
  if (!std::exchange(caller_changes_[index].fields, true)) follow_caller(index);
}

void Simulation::set_density(std::size_t index, std::span<const double> density) {
  const Plan& plan = *plans_[index];
  assert(density.size() == plan.cells());
  check_density(plan, density, plan.schedule.time(steps_));
  std::vector<double>& wp_dt_squared = caller_changes_[index].wp_dt_squared;
  wp_dt_squared =
      DensityScale(plan.plasma(), plan.design, plan.schedule.dt, plan.problem.nodes())(density);
  stepper_->set_wp_dt_squared(index, wp_dt_squared);
  if (wp_dt_squared != plan.problem.wp_dt_squared) follow_caller(index);
}

void Simulation::follow_caller(std::size_t index) {
  const Plan& plan = *plans_[index];
  const CallerChanges& changes = caller_changes_[index];
  const bool new_density = !changes.wp_dt_squared.empty();
  // A field that the caller sets may hold any frequency that the time step can carry.
  const Band band = changes.fields ? Band{0, 0.5 / plan.schedule.dt} : plan.design.band;
  const bool plasma_changes = new_density || plan.schedule.density_update_interval != 0;
  runs_[index].require_filter(filter_interval(
      plan.problem, new_density ? changes.wp_dt_squared : plan.problem.wp_dt_squared,
      {band, plan.schedule.dt, plasma_changes, plan.schedule.most_steps}));
}

}  // namespace yeecho::fdtd
