#pragma once
// The error of freezing the plasma, in a record of tones.

#include "solver/signal/frozen/moment_spectrum.hpp"

namespace yeecho::frozen {

/// An estimate for each sample of the moments' stretch. `delay` is the usual one of this path. It
/// solves more cases, and throws as FrozenSolver::solve does.
std::vector<double> tone_freezing(const MomentSpectrum& spectrum, Path path, std::size_t channel,
                                  double delay, const Progress& progress);

}  // namespace yeecho::frozen
