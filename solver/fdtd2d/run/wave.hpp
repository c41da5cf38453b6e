#pragma once
// The field in the whole box, and the weighting function.

#include "solver/fdtd2d/backends/backend.hpp"
#include "solver/fdtd2d/plan/plan.hpp"

namespace yeecho::fdtd2d {

/// Hands `sink` the field of each frequency in turn, on the nodes of the plan's map. Throws
/// Stopped, or an Error if the plasma or the fields are not valid.
Warnings solve_waves(const Plan& plan, const Settings& settings, const Backend& backend,
                     int threads, const std::function<void(const WaveField&)>& sink,
                     const Progress& progress);

}  // namespace yeecho::fdtd2d
