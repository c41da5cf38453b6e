#pragma once

#include <functional>
#include <map>
#include <span>

#include "app/sweep/held_records.hpp"
#include "app/sweep/planner.hpp"
#include "io/parts/job.hpp"

namespace yeecho {

/// Why each case failed, by its index.
using Failures = std::map<std::size_t, Error>;

/// A sweep that has been checked, and what it runs on.
struct Sweep {
  const ConfigFile& config;
  Precision precision;
  std::size_t threads;
  Preflight preflight = {};
  /// These two have an entry for each solver that a case uses.
  std::map<const Solver*, std::unique_ptr<Engine>> engines = {};
  std::map<const Solver*, std::size_t> batch_sizes = {};  ///< Of its largest case, with one thread.
  std::unique_ptr<EarlyPlans> early = std::make_unique<EarlyPlans>();
  std::unique_ptr<HeldRecords> held = std::make_unique<HeldRecords>();

  [[nodiscard]] Planner planner() const { return {config, preflight, precision}; }
};

/// Returns how many workers should each plan, run and store batches of so many cases, within
/// `memory_budget`. It gives the engines each worker's part of the threads.
std::size_t divide_threads(Sweep& sweep, std::size_t cases);

/// Is told the cases ended and the fraction of the work done. Returning false interrupts the sweep.
using SweepProgress = std::function<bool(std::size_t, double)>;

/// Runs `cases`, and gives the job each that finishes. A case that fails is returned with its
/// reason; a failure of the device or the disk throws.
Failures run_cases(const Sweep& sweep, std::span<const std::size_t> cases, std::size_t workers,
                   Job& job, const SweepProgress& progress);

/// The seconds that running all cases should take, by a trial of each solver's largest.
double predict_sweep_seconds(const Sweep& sweep, std::size_t workers);

}  // namespace yeecho
