#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <span>
#include <string>

#include "app/sweep/part_store.hpp"
#include "app/sweep/preflight.hpp"
#include "solver/fdtd/backends/backend.hpp"
#include "solver/frequency/backend.hpp"

namespace yeecho {

/// Why each case failed, by its index.
using Failures = std::map<std::size_t, Error>;

/// A sweep that has been checked, and what it runs on.
struct Sweep {
  const ConfigFile& config;
  const Preflight& preflight;
  Precision precision;
  const fdtd::Backend* fdtd;  ///< Each is null unless a case uses that solver.
  const frequency::Backend* frequency;
  const frequency::Backend* checking;  ///< Null, or the GPU that steps, to check ensembles on.
  int threads_each;                    ///< Each worker's share of the cores.
};

/// How many threads should each plan, run and store batches of `cases`, within `memory_budget`.
std::size_t worker_count(const Sweep& sweep, std::span<const std::size_t> cases,
                         std::size_t threads);

/// Is told the cases ended and the fraction of the work done. Returning false interrupts the sweep.
using SweepProgress = std::function<bool(std::size_t, double)>;

/// Runs `cases` and adds each that finishes to `store`, even if it is interrupted or throws. A
/// case that fails is returned with its reason; a failure of the device or the disk throws.
Failures run_cases(const Sweep& sweep, std::span<const std::size_t> cases, std::size_t workers,
                   PartStore& store, const SweepProgress& progress);

/// The seconds that running all cases should take, judged by the costliest.
double predict_sweep_seconds(const Sweep& sweep, std::size_t workers);

}  // namespace yeecho
