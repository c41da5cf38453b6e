#pragma once

#include <span>

#include "solver/experiment/waveform.hpp"
#include "solver/signal/signals.hpp"

namespace yeecho {

/// The spectrum of an echo at echo_rate() over the pulse's, with its last `taper` samples tapered.
/// At the lowest frequency the phase takes the branch nearest `first_phase`.
Reflection reflection_of(Echo echo, const PulseShape& pulse, std::span<const double> frequencies,
                         std::size_t taper, double first_phase);

}  // namespace yeecho
