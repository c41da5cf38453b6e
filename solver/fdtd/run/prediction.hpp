#pragma once

#include "solver/core/progress.hpp"
#include "solver/fdtd/run/simulate.hpp"

namespace yeecho::fdtd {

/// The steps of a run. A pulse goes on while its plasma rings, so it is tried on the fewest cells
/// that keep the tolerance. A trial that is stopped gives a lower bound.
std::int64_t steps_with_ringing(const Plan& plan, const Backend& backend,
                                const Progress& progress = Progress());

/// The seconds that `simulate` should take for each of `copies` tasks like this one, run as one
/// batch. It times a moment of stepping.
double predict_seconds(const Task& task, const Backend& backend, std::size_t copies, int threads);

}  // namespace yeecho::fdtd
