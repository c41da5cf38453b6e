#pragma once

#include "solver/signal/frozen/frozen_solver.hpp"
#include "solver/signal/result.hpp"

namespace yeecho::frozen {

struct Request {
  double tolerance = 0;    ///< An error of freezing the plasma above this gives a warning.
  double sample_rate = 0;  ///< These three are for tones.
  std::size_t samples = 0;
  double shift = 0;  ///< About how far the plasma's changes move the echo, in Hz.
};

/// Gives the result the signals of the solver's experiment, for any kind of source, with their
/// error. Throws as FrozenSolver::solve does; the result then keeps the samples made so far.
void record_signals(const FrozenSolver& solver, const Request& request, const Progress& progress,
                    Result& result);

}  // namespace yeecho::frozen
