#pragma once

#include "solver/core/warning.hpp"
#include "solver/experiment/experiment.hpp"

namespace yeecho::fdtd2d {

/// Throws InputError if the source's beam misses a replayed plane, or turns above or below it.
/// `mean` is the experiment without its fluctuations.
Warnings check_coverage(const Experiment& experiment, const Experiment& mean);

}  // namespace yeecho::fdtd2d
