#pragma once

#include "solver/fdtd/grid/discretise.hpp"

namespace yeecho::fdtd {

/// Continues the last node's plasma into an absorber that is long enough for the design's band.
void add_absorber(Problem& problem, const PlasmaSamples& plasma, const GridDesign& design);

/// A long absorber slows the run. This is the largest `least_index` whose absorber changes the
/// problem's echo by no more than `harmless`.
double index_of_shortest_absorber(const Problem& problem, const PlasmaSamples& plasma,
                                  const GridDesign& design, double dt, double harmless);

/// Sets only the damping, from node `problem.cells` on, for waves of at least this frequency and
/// refractive index. The caller makes the plasma as long as that damping.
void damp_behind_cells(Problem& problem, double frequency, double index, double dx);

}  // namespace yeecho::fdtd
