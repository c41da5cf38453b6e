#include "app/sweep/exact_pulses.hpp"

#include <algorithm>
#include <map>

namespace yeecho {
namespace {

/// A GPU takes as long for one case as for a hundred, and that is about a core's time for this
/// many.
constexpr std::size_t fewest_for_gpu = 8;
/// Setting a GPU up for the frequency-domain solver costs about as much as it saves on this many.
constexpr std::size_t fewest_to_start_gpu = 32;

}  // namespace

bool needs_gpu_for_check(const Preflight& preflight) {
  std::map<std::size_t, std::size_t> members;
  for (const CaseSize& size : preflight.cases) {
    if (size.has_exact_pulse) ++members[size.ensemble];
  }
  std::size_t cases = 0;
  for (const auto& [ensemble, count] : members) cases += count >= fewest_for_gpu ? count : 0;
  return cases >= fewest_to_start_gpu;
}

ExactPulses::ExactPulses(const Sweep& sweep)
    : sweep_(sweep), cpu_(frequency::make_cpu_backend(sweep.threads_each)) {}

void ExactPulses::solve(std::span<const std::size_t> cases, std::span<const fdtd::Plan> plans,
                        const Progress& progress) {
  std::map<std::size_t, std::vector<const fdtd::Plan*>> ensembles;
  for (std::size_t k = 0; k < plans.size(); ++k) {
    if (plans[k].exact) ensembles[sweep_.preflight.cases[cases[k]].ensemble].push_back(&plans[k]);
  }
  try {
    for (const auto& [ensemble, members] : ensembles) solve_ensemble(ensemble, members, progress);
  } catch (const Stopped&) {
    return;  // The run sees the stop too.
  }
}

void ExactPulses::solve_ensemble(std::size_t ensemble, std::span<const fdtd::Plan* const> plans,
                                 const Progress& progress) {
  const bool on_gpu = sweep_.checking != nullptr && plans.size() >= fewest_for_gpu;
  const frequency::Backend* backend = on_gpu ? sweep_.checking : cpu_.get();
  try {
    if (const std::pair wanted(ensemble, backend); solver_is_for_ != wanted) {
      solver_ = std::make_unique<fdtd::EnsembleSolver>(*plans.front(), *backend);
      solver_is_for_ = wanted;
    }
    solver_->solve(plans, progress);
  } catch (const Error&) {
    // If the CPU solves every case, the fault was the GPU's.
    const auto is_solved = [&](const fdtd::Plan* plan) {
      return exact_reflection(*plan, sweep_.threads_each, progress) != nullptr;
    };
    if (on_gpu && std::ranges::all_of(plans, is_solved)) throw;
  }
}

}  // namespace yeecho
