#pragma once

#include "solver/interface/solver.hpp"

namespace yeecho::frequency {

const Solver& solver();

/// Compares stored signals with frequency-domain solutions that are a thousand times more exact
/// than the case's tolerance. A moment is left out if freezing its plasma errs by more than
/// `most_freezing`.
Verification compare_closely(const Case& one, const Signals& signals, double most_freezing,
                             const std::string& way_out, const Progress& progress);

}  // namespace yeecho::frequency
