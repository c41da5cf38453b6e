#include "solver/fdtd/solver/exact_pulses.hpp"

#include <algorithm>
#include <map>

namespace yeecho::fdtd {

void ExactPulses::solve(std::span<const FdtdPlan* const> plans, const Progress& progress) const {
  std::map<std::size_t, std::vector<const Plan*>> ensembles;
  for (const FdtdPlan* one : plans) {
    if (one->ensemble && one->plan.exact) ensembles[*one->ensemble].push_back(&one->plan);
  }
  try {
    for (const auto& [ensemble, members] : ensembles) solve_ensemble(ensemble, members, progress);
  } catch (const Stopped&) {
    return;  // The run sees the stop too.
  }
}

void ExactPulses::solve_ensemble(std::size_t ensemble, std::span<const Plan* const> plans,
                                 const Progress& progress) const {
  // A GPU takes as long for one case as for a hundred, and that is about a core's time for this
  // many.
  constexpr std::size_t fewest_for_gpu = 8;
  const bool on_gpu = gpu_ && plans.size() >= fewest_for_gpu;
  const std::pair<std::size_t, const frequency::Backend*> wanted(ensemble,
                                                                 (on_gpu ? gpu_ : cpu_).get());
  try {
    std::unique_lock lock(mutex_);
    auto solver = last_is_for_ == wanted ? last_ : nullptr;
    lock.unlock();
    if (!solver) {
      solver = std::make_shared<const EnsembleSolver>(*plans.front(), *wanted.second);
      const std::scoped_lock again(mutex_);
      last_ = solver;
      last_is_for_ = wanted;
    }
    solver->solve(plans, progress);
  } catch (const Error&) {
    // If the CPU solves every case, the fault was the GPU's.
    const auto is_solved = [&](const Plan* plan) {
      return exact_reflection(*plan, cpu_->threads(), progress) != nullptr;
    };
    if (on_gpu && std::ranges::all_of(plans, is_solved)) throw;
  }
}

}  // namespace yeecho::fdtd
