#pragma once

#include "solver/analysis/matrix2.hpp"
#include "solver/grid/problem.hpp"

namespace yeecho {

/// The reflection that stepping a problem for ever would give, from its discrete equations in the
/// frequency domain. `turn` is w dt, and may be complex.
Response grid_response(const Problem& problem, Complex turn);

}  // namespace yeecho
