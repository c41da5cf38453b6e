#include "solver/fdtd/plan/exact_pulse.hpp"

#include "solver/fdtd/plan/resolution.hpp"
#include "solver/plasma/turbulence_field.hpp"
#include "solver/signal/frozen/spectrum.hpp"

namespace yeecho::fdtd {
namespace {

/// A grid from "auto" has an error of half the tolerance or so, where a given grid may have almost
/// none. So its solution may be this many times less exact, which spares most waves a second mesh.
constexpr double looser_for_auto = 3;

Experiment with_stand_in(Experiment experiment) {
  experiment.plasma = stand_in_for(std::move(experiment.plasma));
  return experiment;
}

frequency::Tolerances tolerances_of(const Plan& plan) {
  frequency::Tolerances tolerances = frequency::tolerances_for(
      plan.numerics.is_auto ? generous_cells(plan.experiment) : plan.cells(),
      plan.numerics.tolerance);
  if (plan.numerics.is_auto) tolerances.error_allowed *= looser_for_auto;
  return tolerances;
}

}  // namespace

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
  for (std::size_t k = 0; k < plans.size(); ++k) {
    const auto own = std::span(solutions).subspan(k * frequencies.size(), frequencies.size());
    plans[k]->exact->emplace(
        ExactReflection{frozen::reflection_of(frequencies, own), tolerances_, solver_.mesh()});
  }
}

const ExactReflection* exact_reflection(const Plan& plan, int threads, const Progress& progress) {
  if (!plan.exact) return nullptr;
  try {
    if (!*plan.exact)
      EnsembleSolver(plan, *frequency::make_cpu_backend(threads))
          .solve(std::array{&plan}, progress);
  } catch (const Error&) {
    return nullptr;
  }
  return &plan.exact->value();
}

}  // namespace yeecho::fdtd
