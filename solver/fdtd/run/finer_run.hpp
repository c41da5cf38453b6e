#pragma once
// Checks a run by running it again, where the frequency-domain solution cannot.

#include "solver/check/compare.hpp"
#include "solver/fdtd/backends/backend.hpp"
#include "solver/fdtd/plan/plan.hpp"
#include "solver/signal/result.hpp"

namespace yeecho::fdtd {

/// The same case with twice the cells and density updates, and a longer absorber. Its tones run
/// twice as long before t = 0, and a pulse runs for `duration` if one is given. Throws InputError
/// if it cannot run so.
Plan finer_plan(const Plan& plan, std::optional<double> duration);

/// A long record is compared on a few stretches, one of which holds the plasma's time `suspect`.
/// Throws Stopped, or an Error if the finer run is refused or fails.
Deviation deviation_from_finer_run(const Plan& plan, const Result& result, double suspect,
                                   const Backend& backend, int threads, const Progress& progress);

/// About what that costs, in the unit of run_cost().
double finer_run_cost(const Plan& plan);

}  // namespace yeecho::fdtd
