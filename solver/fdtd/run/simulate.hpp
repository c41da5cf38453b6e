#pragma once

#include <span>
#include <vector>

#include "solver/fdtd/backends/backend.hpp"
#include "solver/fdtd/segments/segments.hpp"
#include "solver/interface/observer.hpp"

namespace yeecho::fdtd {

/// A plan as it is stepped. The plan must outlive it.
struct Task {
  explicit Task(const Plan& of);

  const Plan* plan;
  std::shared_ptr<const Segments> segments;  ///< Null for a pulse.
};

/// Runs a batch, in parts if the device lacks the memory, and checks each case against the
/// frequency-domain solution, on `threads` threads. Those also serve a GPU. A case that fails says
/// so in its result while the others go on; a failure of the device throws RunError. Threads may
/// call this at once with one backend.
std::vector<Result> simulate(std::span<const Task> tasks, const Backend& backend,
                             const Observer& observer = {}, int threads = 1);

/// The same without the check.
std::vector<Result> step(std::span<const Task> tasks, const Backend& backend,
                         const Observer& observer = {}, int threads = 1);

}  // namespace yeecho::fdtd
