#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "solver/receiver/signals.hpp"

namespace yeecho {

/// The wave's total field along the user's axes, in V/m and T.
struct Snapshot {
  double time = 0;
  std::array<std::vector<double>, 3> e;  ///< On the nodes.
  std::vector<double> by;                ///< Between the nodes, half a step before `time`.
  std::vector<double> bz;
  std::vector<double> density;  ///< Empty for a static plasma.
};

enum class Status { complete, interrupted, failed };

/// What one case gave. A run that stopped early holds what it had by then.
struct Result {
  Status status = Status::complete;
  std::string failure;  ///< Why it failed.
  std::int64_t steps = 0;
  double solver_seconds = 0;             ///< Its share of its batch's time, so that shares add up.
  std::optional<double> verified_error;  ///< For a complete run in a static plasma.
  std::optional<Echo> echo;              ///< For a pulse, if `output.echo` is set.
  std::optional<Reflection> reflection;  ///< For a complete pulse.
  std::optional<Reception> reception;    ///< For a comb or a chirp.
  std::vector<std::string> warnings;     ///< Those that the run adds to the plan's.
};

}  // namespace yeecho
