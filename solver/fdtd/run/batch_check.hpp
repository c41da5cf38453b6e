#pragma once

#include <span>

#include "solver/core/progress.hpp"
#include "solver/fdtd/backends/backend.hpp"
#include "solver/fdtd/plan/plan.hpp"
#include "solver/signal/result.hpp"

namespace yeecho::fdtd {

/// check_result() for each case of a batch that `backend` has stepped. A static pulse that
/// agrees with its plan's exact reflection needs no more than that comparison.
void check_results(std::span<const Plan> plans, std::span<Result> results, const Backend& backend,
                   int threads, const Progress& progress);

}  // namespace yeecho::fdtd
