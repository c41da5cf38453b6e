#pragma once
// The variables of a result. A run writes them as they are, a sweep stacks them, and the C library
// hands them out. Nothing here calls HDF5.

#include <vector>

#include "io/hdf5/variable.hpp"
#include "solver/run/plan.hpp"
#include "solver/run/result.hpp"

namespace yeecho {

/// A file leaves out a group that is still empty, and /plasma unless the config asks for it.
enum class Groups { stored, all };

/// The groups /plasma, /echo, /reflection and /receiver, as far as the result has them.
std::vector<Variable> result_variables(const Plan& plan, const Result& result,
                                       Groups groups = Groups::stored);

/// The positions of /snapshots.
std::vector<Variable> snapshot_positions(const Plan& plan);

/// One row of each variable of /snapshots that has a time axis.
std::vector<Variable> snapshot_rows(const Plan& plan, const Snapshot& snapshot);

/// The major radius at a distance x from the antenna.
double major_radius(const Antenna& antenna, double x);

}  // namespace yeecho
