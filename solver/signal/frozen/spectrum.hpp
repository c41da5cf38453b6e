#pragma once
// What a pulse would measure.

#include "solver/signal/frozen/freezing.hpp"
#include "solver/signal/frozen/frozen_solver.hpp"

namespace yeecho::frozen {

struct Spectrum {
  Reflection reflection;
  std::optional<Reflection> transmission;  ///< With a vacuum far end.
  Errors errors;
};

/// A pulse's `output.frequencies`, rising, with enough between them to follow the phase.
std::vector<double> frequencies_solved(const Experiment& experiment);

/// A case for each of a pulse's frequencies, at the moment that its echo sees.
std::vector<FrozenCase> pulse_cases(const FrozenSolver& solver,
                                    std::span<const double> frequencies);

/// About the error of freezing the plasma, at each frequency of the output.
std::vector<double> pulse_freezing(const FrozenSolver& solver, const Progress& progress);

/// The echoes of these solutions, with their errors and without their phase.
Reflection reflection_of(std::span<const double> frequencies,
                         std::span<const FrozenSolution> solutions);

/// Gives a pulse's phase the turns that the solver finds in a static plasma, where it has already
/// found the `known` values. Throws as FrozenSolver::solve does.
void take_turns(const FrozenSolver& solver, const Reflection& known, Reflection& reflection,
                const Progress& progress);

/// At the experiment's `output.frequencies`. Throws as FrozenSolver::solve does.
Spectrum solve_spectrum(const FrozenSolver& solver, const Progress& progress);

}  // namespace yeecho::frozen
