#pragma once

#include <span>

#include "solver/model/case.hpp"
#include "solver/receiver/signals.hpp"

namespace yeecho {

/// `phase` plus the whole turns that bring it nearest to `guide`.
double nearest_branch(double phase, double guide);

/// The spectrum of an echo at echo_rate() over the pulse's, with its last `taper` samples faded.
/// At the lowest frequency the phase takes the branch nearest `first_phase`.
Reflection reflection_of(Echo echo, const Pulse& pulse, std::span<const double> frequencies,
                         std::size_t taper, double first_phase);

}  // namespace yeecho
