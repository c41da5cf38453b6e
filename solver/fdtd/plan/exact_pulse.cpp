#include "solver/fdtd/plan/exact_pulse.hpp"

#include "solver/fdtd/plan/grid_error.hpp"
#include "solver/fdtd/plan/resolution.hpp"
#include "solver/plasma/turbulence_field.hpp"

namespace yeecho::fdtd {
namespace {

/// A grid from "auto" has an error of half the tolerance or so, where a given grid may have almost
/// none. So its solution may be this many times less exact, which spares most waves a second mesh.
constexpr double looser_for_auto = 3;

Experiment with_stand_in(Experiment experiment) {
  experiment.plasma = stand_in_for(std::move(experiment.plasma));
  return experiment;
}

/// They are the same for all seeds, even if "auto" gives each a grid of its own.
frequency::Tolerances tolerances_of(const Plan& plan) {
  frequency::Tolerances tolerances = frequency::tolerances_for(
      plan.numerics.cells.value_or(generous_cells(plan.experiment)), plan.numerics.tolerance);
  if (!plan.numerics.cells) tolerances.error_allowed *= looser_for_auto;
  return tolerances;
}

}  // namespace

std::shared_ptr<const ExactReflection> ExactPulse::get() const {
  const std::scoped_lock lock(mutex_);
  return reflection_;
}

void ExactPulse::set(ExactReflection reflection) {
  const std::scoped_lock lock(mutex_);
  reflection_ = std::make_shared<const ExactReflection>(std::move(reflection));
}

EnsembleSolver::EnsembleSolver(const Plan& member, const frequency::Backend& backend)
    : stand_in_(with_stand_in(member.experiment)),
      preview_(member.preview),  // For a plane wave, the solver reads only its angle.
      tolerances_(tolerances_of(member)),
      solver_(stand_in_, preview_, backend, tolerances_) {}

void EnsembleSolver::solve(std::span<const Plan* const> plans, const Progress& progress) const {
  std::vector<const Plasma*> plasmas;
  plasmas.reserve(plans.size());
  for (const Plan* plan : plans) plasmas.push_back(&plan->experiment.plasma);
  const std::vector<double>& frequencies = stand_in_.output.frequencies;
  const std::vector<FrozenSolution> solutions = solver_.solve_seeds(plasmas, frequencies, progress);
  auto next = solutions.begin();
  for (const Plan* plan : plans) {
    std::vector<ExactReflection::Value> values(frequencies.size());
    for (ExactReflection::Value& value : values) {
      value = {next->echo.value, next->error};
      ++next;
    }
    plan->exact->set({std::move(values), tolerances_, solver_.mesh()});
  }
}

std::shared_ptr<const ExactReflection> exact_reflection(const Plan& plan, int threads,
                                                        const Progress& progress) {
  if (!plan.exact) return nullptr;
  if (auto known = plan.exact->get()) return known;
  const auto backend = frequency::make_cpu_backend(threads);
  const Plan* const alone[] = {&plan};
  try {
    EnsembleSolver(plan, *backend).solve(alone, progress);
  } catch (const Error&) {
    return nullptr;
  }
  return plan.exact->get();
}

}  // namespace yeecho::fdtd
