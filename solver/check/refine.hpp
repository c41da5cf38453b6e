#pragma once
// The rule for errors: run, check, and refine until the tolerance holds. It needs only a solver's
// interface.

#include "solver/interface/solver.hpp"

namespace yeecho {

/// Whether the user has set a value that refinement could have changed. A miss is then only a
/// warning.
bool is_limited_by_user(const Experiment& experiment, const Numerics& numerics);

/// Runs a batch, and runs each case that misses its tolerance again with a refined plan, which
/// takes its place in `plans`. A result that still misses has a warning if the user has fixed what
/// would help, and has failed otherwise. A result that the engine has not checked is compared with
/// that of its finer plan. In a hot plasma, the signals then take their factors.
std::vector<Result> run_and_check(const Engine& engine,
                                  std::span<std::shared_ptr<const CasePlan>> plans,
                                  const Observer& observer);

}  // namespace yeecho
