#pragma once
// The variables of a result. A run writes them as they are, a sweep stacks them, and the C library
// hands them out. Nothing here calls HDF5.

#include <functional>
#include <vector>

#include "io/hdf5/variable.hpp"
#include "solver/interface/solver.hpp"

namespace yeecho {

/// A file leaves out a group that is still empty, and /plasma unless the config asks for it.
enum class Groups { stored, all };

using VariableSink = std::function<void(Variable)>;

/// The list must outlive the sink.
VariableSink appending_to(std::vector<Variable>& variables);

/// Makes the groups /plasma, /echo, /reflection, /receiver, /signal, /bistatic and /transmission,
/// as far as the signals have them. It hands over one variable at a time, so a long record need not
/// be held twice.
void result_variables(const Experiment& experiment, const PlasmaSamples& plasma,
                      const Signals& signals, const VariableSink& sink,
                      Groups groups = Groups::stored);

/// The group /cyclotron, unless the estimate is null or empty.
void cyclotron_variables(const HotEcho* hot, const VariableSink& sink);

/// The group /plasma_map, unless the map is null or has no values.
void plasma_map_variables(const Experiment& experiment, const PlasmaMap* map,
                          const VariableSink& sink);

/// The positions of /snapshots, for the nodes `x`.
std::vector<Variable> snapshot_positions(const Experiment& experiment,
                                         const std::vector<double>& x);

/// One row of each variable of /snapshots that has a time axis.
std::vector<Variable> snapshot_rows(const Experiment& experiment, const Snapshot& snapshot);

/// The positions of /wave, on the nodes of the plan.
std::vector<Variable> wave_positions(const CasePlan& plan);

/// One row of each variable of /wave that has a frequency axis.
std::vector<Variable> wave_rows(const Experiment& experiment, const WaveField& field);

/// About how many bytes the variables of a complete run take.
double output_bytes(const Experiment& experiment, const Cost& cost);

/// How to make them fewer.
const char* smaller_advice(const Cost& cost);

}  // namespace yeecho
