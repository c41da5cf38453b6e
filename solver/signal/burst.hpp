#pragma once

#include "solver/experiment/experiment.hpp"
#include "solver/signal/signals.hpp"

namespace yeecho {

/// Gives the channels of a burst their start times. A static plasma has only its first chirp
/// solved, so that one is repeated, if it has all its `samples`. Any other source is left as it is.
void label_burst(Reception& reception, const Experiment& experiment, std::size_t samples);

}  // namespace yeecho
