#pragma once

#include <functional>
#include <span>
#include <vector>

#include "solver/fdtd/backends/backend.hpp"
#include "solver/fdtd/plan/plan.hpp"
#include "solver/fdtd/segments/segmented_runs.hpp"
#include "solver/signal/result.hpp"

namespace yeecho::fdtd {

/// What a caller is told while a batch runs. Each may be left empty.
struct Observer {
  /// Takes each snapshot of the plan with this index, in order.
  std::function<void(std::size_t, const Snapshot&)> snapshot;
  /// Called several times a second with the fraction done. Returning false interrupts the batch.
  std::function<bool(double)> progress;
  // For a batch of one plan that the caller has already cut in time.
  const Segments* segments = nullptr;
  ShareStore* store = nullptr;
};

/// Runs a batch, in parts if the device lacks the memory, and checks each case against the
/// frequency-domain solution, on `threads` threads. Those also serve a GPU. A case that fails says
/// so in its result while the others go on; a failure of the device throws RunError. Threads may
/// call this at once with one backend.
std::vector<Result> simulate(std::span<const Plan> plans, const Backend& backend,
                             const Observer& observer = {}, int threads = 1);

/// The same without the check.
std::vector<Result> step(std::span<const Plan> plans, const Backend& backend,
                         const Observer& observer = {}, int threads = 1);

/// The seconds that `simulate` should take for each of `copies` plans like this one, run as one
/// batch. It times a moment of stepping.
double predict_seconds(const Plan& plan, const Backend& backend, std::size_t copies = 1,
                       int threads = 1);

}  // namespace yeecho::fdtd
