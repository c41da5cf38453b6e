#pragma once

#include <functional>

#include "solver/fdtd/plan/grid_error.hpp"

namespace yeecho::fdtd {

/// Whether the density jumps between two nodes. The scheme is then of second order at best.
bool has_jumps(const Plan& plan);

/// Or a few more, so that the finer grid does not place a jump worse than the plan does.
std::size_t twice_the_cells(const Plan& plan);

struct GridChoice {
  std::size_t cells = 0;
  double error = 0;
};

/// Scales the cells from `first` by the order of their error, between `fewest` and `most`, until
/// that error is about half of the plan's tolerance. If more cells do not help, it stops.
GridChoice scale_cells(const Plan& plan, const GridError& grid, std::size_t first,
                       std::size_t fewest, std::size_t most);

/// The cells of a first run. They do not depend on the seeds of its turbulence. `plan_on` makes the
/// plan of a trial grid.
std::size_t choose_cells(const Experiment& experiment, const Numerics& numerics,
                         const std::function<Plan(std::size_t)>& plan_on);

}  // namespace yeecho::fdtd
