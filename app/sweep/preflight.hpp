#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "app/sweep/warning_tally.hpp"
#include "io/config/config.hpp"

namespace yeecho {

/// What the cases in flight may take of the host's memory. With a CUDA context and the merge's
/// tables beside them, a sweep stays under 2 GB.
inline constexpr double memory_budget = 1.4e9;

/// What the seeds of one turbulence take from the plan of the first.
struct EnsemblePlan {
  std::size_t first_case = 0;
  Numerics numerics;
  std::shared_ptr<const HotEcho> hot;
};

/// What checking a case showed.
struct CaseSize {
  const Solver* solver = nullptr;
  double core_seconds = 0;
  double output_bytes = 0;
  double memory_bytes = 0;                            ///< While it is planned, run and stored.
  std::shared_ptr<const EnsemblePlan> ensemble = {};  ///< If others differ only in a seed.
};

/// A solver's case that takes the most memory, and then the most time.
struct LargestCase {
  std::size_t index = 0;
  std::shared_ptr<const CasePlan> plan;
};

/// What checking every case of a sweep showed.
struct Preflight {
  std::vector<CaseSize> cases;
  /// Of each case. A case whose config has a warning gets none, since that may be about its seeds.
  std::vector<std::vector<std::uint64_t>> seeds;
  std::map<const Solver*, LargestCase> largest;
  /// For the solvers whose plans choose it. It is `automatic` if they differ.
  std::map<const Solver*, Precision> precisions;
  std::string digest;  ///< Changes if any case does.
  WarningTally warnings;

  /// That solver must have a largest case, which still has its plan.
  [[nodiscard]] Workload workload_of(const Solver* solver) const;
  /// In the merged file, every case is padded to the longest.
  [[nodiscard]] double merged_bytes() const;
};

/// Checks every case, and throws InputError for the first that cannot run. Cases that differ only
/// in a seed are all read, but planned once. `progress` is told the fraction done.
Preflight preflight_cases(const ConfigFile& config, Precision precision, std::size_t threads,
                          const std::function<void(double)>& progress);

inline constexpr const char* smaller_sweep_advice =
    "sweep fewer cases, or keep less with the output keys";

}  // namespace yeecho
