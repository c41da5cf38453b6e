#include "solver/run/simulation.hpp"

#include <algorithm>
#include <cassert>
#include <chrono>

#include "solver/run/snapshots.hpp"

namespace yeecho {

Simulation::Simulation(std::span<const Plan> plans, const Backend& backend,
                       CaseRun::SnapshotSink sink)
    : plans_(plans),
      sink_(std::move(sink)),
      stretch_updates_(backend.is_accelerator() ? 2e9 : 5e6),
      clock_(backend.clock()) {
  std::vector<const Problem*> problems;
  for (const Plan& plan : plans) problems.push_back(&plan.problem);
  stepper_ = backend.load(problems);
  runs_.reserve(plans.size());
  for (const Plan& plan : plans) {
    runs_.emplace_back(plan, *stepper_, runs_.size(),
                       backend.is_accelerator() && plans.size() == 1);
    runs_.back().take_due_snapshots(sink_);
  }
}

bool Simulation::running() const { return std::ranges::any_of(runs_, &CaseRun::running); }

double Simulation::fraction_done() const {
  double done = 0;
  double total = 0;
  for (const CaseRun& run : runs_) {
    done += static_cast<double>(run.steps());
    total += static_cast<double>(run.running() ? run.horizon() : run.steps());
  }
  return done / total;
}

std::int64_t Simulation::next_stretch(std::int64_t most) const {
  std::int64_t horizon = 0;
  std::int64_t count = 0;
  double nodes = 0;
  for (std::size_t index = 0; index < runs_.size(); ++index) {
    if (!runs_[index].running()) continue;
    most = std::min(most, runs_[index].next_event() - steps_);
    horizon = std::max(horizon, runs_[index].horizon());
    nodes += static_cast<double>(plans_[index].problem.nodes());
    ++count;
  }
  if (count == 0) return 0;
  constexpr std::int64_t signal_values = 1 << 19;  // Over the batch, which bounds its memory.
  // The signals of a longer stretch need more pages of fresh memory, which only a long run repays.
  const double longest =
      std::clamp<double>(static_cast<double>(horizon) / 8, 1 << 14, longest_stretch);
  const auto in_time = static_cast<std::int64_t>(std::min(stretch_updates_ / nodes + 1, longest));
  return std::min({most, horizon - steps_, in_time, signal_values / count + 1});
}

void Simulation::advance(std::int64_t most) {
  take_stretch(most);
  for (CaseRun& run : runs_) run.take_due_snapshots(sink_);
}

void Simulation::take_stretch(std::int64_t most) {
  const SharedClock::Turn turn(clock_, seconds_);
  const auto start = std::chrono::steady_clock::now();
  for (CaseRun& run : runs_) {
    if (run.running()) run.update_medium();
  }
  const std::int64_t count = next_stretch(most);
  if (count == 0) return;

  std::vector<PortSignals> ports;
  double updates = 0;
  for (CaseRun& run : runs_) {
    if (!run.running()) continue;
    ports.push_back(run.open_stretch(static_cast<std::size_t>(count)));
    updates += static_cast<double>(count) *
               static_cast<double>(plans_[ports.back().problem].problem.nodes());
  }
  stepper_->advance(steps_, ports);
  steps_ += count;
  for (const PortSignals& port : ports) runs_[port.problem].absorb();

  // Stretches grow until one takes long enough to hide its overhead, yet lets a stop be prompt.
  constexpr double aim = 0.1;
  const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
  const double fitting = updates * aim / took.count();
  stretch_updates_ = took.count() > aim
                         ? std::max(fitting, stretch_updates_ / 2)
                         : std::clamp(fitting, stretch_updates_, 8 * stretch_updates_);
}

Result Simulation::result(std::size_t index) const {
  Result result = runs_.at(index).result();
  const auto work = [&](std::size_t k) {
    return static_cast<double>(runs_[k].steps() + 1) *
           static_cast<double>(plans_[k].problem.nodes());
  };
  double total = 0;
  for (std::size_t k = 0; k < runs_.size(); ++k) total += work(k);
  result.solver_seconds = seconds_ * work(index) / total;
  return result;
}

Snapshot Simulation::fields(std::size_t index) {
  return snapshot_of(stepper_->state(index), plans_[index], runs_.at(index).steps());
}

void Simulation::set_fields(std::size_t index, const Snapshot& fields) {
  State state = stepper_->state(index);
  put_fields(fields, plans_[index], state);
  stepper_->set_state(index, state);
}

void Simulation::set_density(std::size_t index, std::span<const double> density) {
  const Plan& plan = plans_[index];
  assert(density.size() == plan.cells());
  check_density(plan, density, plan.schedule.time(steps_));
  stepper_->set_plasma(index,
                       PlasmaScale(plan.plasma, plan.schedule.dt, plan.problem.nodes())(density));
}

}  // namespace yeecho
