#pragma once

#include "solver/fdtd/grid/problem.hpp"
#include "solver/signal/signals.hpp"

namespace yeecho::fdtd {

/// The reflection that stepping a problem for ever would give, from its discrete equations in the
/// frequency domain. `omega_dt` may be complex.
Response grid_response(const Problem& problem, Complex omega_dt);

}  // namespace yeecho::fdtd
