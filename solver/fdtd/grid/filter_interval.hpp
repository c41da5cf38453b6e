#pragma once
// How often the upper-hybrid filter runs. scheme/filter.hpp says what it does.

#include <cstdint>
#include <span>

#include "solver/fdtd/grid/discretise.hpp"

namespace yeecho::fdtd {

/// What decides the filter's interval, besides the plasma.
struct FilterNeed {
  Band band;  ///< The frequencies of the waves on the grid.
  double dt = 0;
  bool plasma_changes = false;
  std::int64_t steps = 0;          ///< The most that the run can take.
  bool changes_slowly = false;     ///< As in a GridDesign.
  std::optional<Band> heard = {};  ///< As in a GridDesign.
};

FilterNeed filter_need(const GridDesign& design, double dt, bool plasma_changes,
                       std::int64_t steps);

/// The steps between two passes of the filter, while a problem's (wp dt)² is `wp_dt_squared`. It is
/// 0 if no resonance lies near the band, or if a static plasma's run ends before a false echo could
/// come.
std::int64_t filter_interval(const Problem& problem, std::span<const double> wp_dt_squared,
                             const FilterNeed& need);

/// The interval with which a run of at most `steps` steps starts.
std::int64_t filter_interval(const Discretisation& grid, const GridDesign& design,
                             bool plasma_changes, std::int64_t steps);

/// The mean rate, in 1/s, at which the problem's filter removes the false echo of a resonance.
double filter_damping(const Problem& problem, double dt);

}  // namespace yeecho::fdtd
