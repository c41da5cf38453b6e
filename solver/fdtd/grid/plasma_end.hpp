#pragma once
// Where the nodes lie if the plasma ends at x = length, with vacuum behind it.

#include <cstddef>

#include "solver/experiment/experiment.hpp"

namespace yeecho::fdtd {

/// Whether the plasma ends halfway between two nodes, and not on the last one.
///
/// A node on the jump is half a cell of plasma, and has half the density. That is second order
/// while the current is in proportion to the density. A transverse field drives an Ex, which spoils
/// that proportion in dense plasma. There each cell must be all plasma or all vacuum.
bool ends_between_nodes(const Experiment& experiment);

/// The experiment on a line that ends half a cell earlier, at the last of `cells` nodes.
Experiment up_to_last_node(Experiment experiment, std::size_t cells);

}  // namespace yeecho::fdtd
