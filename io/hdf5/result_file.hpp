#pragma once
// What a result file holds. A run writes these variables as they are; a sweep stacks them.

#include <string>
#include <vector>

#include "io/hdf5/reader.hpp"
#include "io/hdf5/variable.hpp"
#include "io/hdf5/writer.hpp"
#include "solver/backends/backend.hpp"
#include "solver/run/plan.hpp"
#include "solver/run/result.hpp"

namespace yeecho {

/// The groups /plasma, /echo, /reflection and /receiver, as far as the result has them.
std::vector<Variable> result_variables(const Plan& plan, const Result& result);

/// The positions of /snapshots.
std::vector<Variable> snapshot_positions(const Plan& plan);

/// One row of each variable of /snapshots that has a time axis.
std::vector<Variable> snapshot_rows(const Plan& plan, const Snapshot& snapshot);

/// The root attributes of one run, from `status` to `verified_error`.
Attributes run_attributes(const Plan& plan, const Result& result, const Backend& backend);

/// Writes /config and /warnings.
void write_provenance(Writer& writer, const std::string& config,
                      const std::vector<std::string>& warnings);

/// About how many bytes the variables of a complete run take.
double result_bytes(const Plan& plan);

inline constexpr const char* smaller_result_advice =
    "lower output.snapshots or output.sample_rate_hz";

/// The major radius at a distance x from the antenna.
double major_radius(const Antenna& antenna, double x);

/// "double" or "single".
std::string precision_name(Precision precision);

/// The reflection or the reception that the file of one run holds.
Result read_signals(const Reader& file);

}  // namespace yeecho
