#pragma once

#include <functional>
#include <optional>

#include "solver/fdtd/grid/discretise.hpp"

namespace yeecho::fdtd {

/// Continues the last node's plasma into an absorber that is long enough for the design's band.
void add_absorber(Problem& problem, const PlasmaSamples& plasma, const GridDesign& design);

/// A long absorber slows the run, so the shortest one is taken whose echo `agrees` with that of a
/// long one. `ended` gives the problem with an absorber for waves of at least some refractive
/// index. Returns the largest such index up to `most_index`, or nothing if that needs `most_nodes`
/// or more.
std::optional<double> index_of_shortest_ending(const std::function<Problem(double)>& ended,
                                               const std::function<bool(const Problem&)>& agrees,
                                               std::size_t most_nodes, double most_index);

/// The same for a whole grid with the plasma that `problem` holds, whose echo may change by
/// `harmless`. It is a design's `least_index`.
double index_of_shortest_absorber(const Problem& problem, const PlasmaSamples& plasma,
                                  GridDesign design, double dt, double harmless, double most_index);

/// Sets only the damping, from node `problem.cells` on, for waves of at least this frequency and
/// refractive index. The caller makes the plasma as long as that damping.
void damp_behind_cells(Problem& problem, double frequency, double index, double dx);

}  // namespace yeecho::fdtd
