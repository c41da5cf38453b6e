#pragma once

#include "solver/fdtd/plan/plan.hpp"

namespace yeecho::fdtd {

/// The plan's problem, ended by metal where the plasma has long been opaque to all that is
/// launched. It is whole if that cannot be foreseen, or if snapshots show the rest.
Problem reached_part(const Plan& plan);

}  // namespace yeecho::fdtd
