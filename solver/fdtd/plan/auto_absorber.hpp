#pragma once

#include "solver/fdtd/plan/plan.hpp"

namespace yeecho::fdtd {

/// The `absorber_index` of a first run: that of the shortest absorber which gives the echo of the
/// plan's own, at each of a few frozen moments.
double choose_absorber(const Plan& plan);

/// The `absorber_index` of a run that waits `factor` times longer than the plan.
double longer_absorber(const Plan& plan, double factor);

}  // namespace yeecho::fdtd
