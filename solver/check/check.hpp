#pragma once
// The checks that any solver gets. They need only its interface.

#include "solver/interface/solver.hpp"

namespace yeecho {

/// Engine::run, after which every complete result has its `verified_error`. A result that the
/// engine has not checked is compared with that of its finer plan.
std::vector<Result> run_and_check(const Engine& engine, std::span<const CasePlan* const> plans,
                                  const Observer& observer);

/// Compares stored signals with the solver's own reference, or else with its finer plan on the CPU.
/// Throws InputError or RunError if there can be neither.
Verification verify(const Solver& solver, const Case& one, const Signals& signals,
                    const Progress& progress);

}  // namespace yeecho
