#pragma once
// The errors of a result. This needs only a solver's interface.

#include "solver/check/compare.hpp"
#include "solver/interface/solver.hpp"

namespace yeecho {

/// Gives a complete result the error of each value, its `verified_error`, and the first two parts
/// of its budget. Each error is the upper bound of its deviation.
void state_errors(Result& result, const Deviation& deviation, const Experiment& experiment);

/// From a run of a finer plan. Throws Stopped, or an Error if that fails.
Deviation deviation_from(const CasePlan& finer, const Engine& engine, const Signals& signals,
                         const Progress& progress);

/// The indices of the frequencies whose stated error, or that of their delay, is too large.
std::vector<std::size_t> values_that_miss(const Reflection& reflection,
                                          const Experiment& experiment, double tolerance);

/// Compares stored signals with the solver's own reference, or else with its finer plan on the CPU.
/// Throws InputError or RunError if there can be neither.
Verification verify(const Solver& solver, const Case& one, Signals signals,
                    const Progress& progress);

}  // namespace yeecho
