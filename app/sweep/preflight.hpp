#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "app/sweep/warning_tally.hpp"
#include "io/config/config.hpp"
#include "solver/fdtd/grid/problem.hpp"

namespace yeecho {

/// What the cases in flight may take of the host's memory. With a CUDA context and the merge's
/// tables beside them, a sweep stays under 2 GB.
inline constexpr double memory_budget = 1.4e9;

/// About the `work` that one core does in a second.
inline constexpr double work_per_core_second = 2e9;

/// What checking a case showed.
struct CaseSize {
  double work = 0;  ///< Cell updates, weighted by the cost of the equations, or their equal.
  double output_bytes = 0;
  double memory_bytes = 0;                   ///< While it is planned, run and stored.
  std::optional<fdtd::ProblemSize> problem;  ///< Only a case of the FDTD solver has one.
  bool has_exact_pulse = false;              ///< See fdtd::Plan::exact.
  /// The first case that differs from this one only in the seeds of its turbulence, or this one.
  std::size_t ensemble = 0;
  std::optional<std::size_t> shared_cells = {};  ///< See fdtd::Options.
  std::size_t segments = 1;  ///< Its time segments, which are stepped side by side.
  std::shared_ptr<const CyclotronLoss> cyclotron = {};  ///< If its ensemble shares one.
};

/// What checking every case of a sweep showed.
struct Preflight {
  std::vector<CaseSize> cases;
  std::string digest;  ///< Changes if any case does.
  WarningTally warnings;

  [[nodiscard]] double work_of(Solver solver) const;

  /// In the merged file, every case is padded to the longest.
  [[nodiscard]] double merged_bytes() const;
};

/// Checks every case, and throws InputError for the first that cannot run. Cases that differ only
/// in a seed are all read, but planned once. `progress` is told the fraction done, first when case
/// 0 has passed.
Preflight preflight_cases(const ConfigFile& config, Precision precision, std::size_t threads,
                          const std::function<void(double)>& progress);

inline constexpr const char* smaller_sweep_advice =
    "sweep fewer cases, or keep less with the output keys";

/// The cases from `first` up to, but without, `end`.
struct CaseRange {
  std::size_t first = 0;
  std::size_t end = 0;
};

/// Share `index` of `count`, from 0.
struct Shard {
  std::size_t index = 0;
  std::size_t count = 1;
};

/// Consecutive cases with an equal share of the work. It depends on the config alone, so shards on
/// different machines fit together.
CaseRange shard_range(const Preflight& preflight, Shard shard);

}  // namespace yeecho
