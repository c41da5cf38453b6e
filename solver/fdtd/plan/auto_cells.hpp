#pragma once
// The search behind `"cells": "auto"`.

#include <cstddef>
#include <functional>

#include "solver/fdtd/plan/plan.hpp"

namespace yeecho::fdtd {

/// An odd number of cells that resolves the wave and any fluctuation well.
std::size_t trial_cells(const Experiment& experiment);

/// A little above the fewest cells whose error is within the tolerance. `trial` is the plan on
/// trial_cells(). The error of a grid comes from its discrete equations in the frequency domain.
std::size_t choose_cells(const Plan& trial);

/// The cells that suit nearly every seed of the turbulence, or 0 if each seed needs a search of its
/// own. The experiment's seeds do not enter it. `cells_for` is the search for one experiment.
std::size_t shared_cells(const Experiment& experiment,
                         const std::function<std::size_t(const Experiment&)>& cells_for);

}  // namespace yeecho::fdtd
