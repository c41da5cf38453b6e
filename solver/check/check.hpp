#pragma once
// The rule for errors: run, check, and refine until the tolerance holds. It needs only a solver's
// interface.

#include "solver/check/compare.hpp"
#include "solver/interface/solver.hpp"

namespace yeecho {

/// Gives a complete result the error of each value, its `verified_error`, and the first two parts
/// of its budget. Each error is the upper bound of its deviation.
void state_errors(Result& result, const Deviation& deviation, const Experiment& experiment);

/// Whether the user has set a value that refinement could have changed. A miss is then only a
/// warning.
bool is_limited_by_user(const Experiment& experiment, const Numerics& numerics);

/// The indices of the frequencies whose stated error, or that of their delay, is too large.
std::vector<std::size_t> values_that_miss(const Reflection& reflection,
                                          const Experiment& experiment, double tolerance);

/// Runs a batch, and runs each case that misses its tolerance again with a refined plan, which
/// takes its place in `plans`. A result that still misses has a warning if the user has fixed what
/// would help, and has failed otherwise. A result that the engine has not checked is compared with
/// that of its finer plan. In a hot plasma, the signals then take their factors.
std::vector<Result> run_and_check(const Engine& engine,
                                  std::span<std::shared_ptr<const CasePlan>> plans,
                                  const Observer& observer);

/// Compares stored signals with the solver's own reference, or else with its finer plan on the CPU.
/// Throws InputError or RunError if there can be neither.
Verification verify(const Solver& solver, const Case& one, Signals signals,
                    const Progress& progress);

}  // namespace yeecho
