#pragma once
// What a result file holds beside its variables, and how large it is.

#include <string>
#include <vector>

#include "io/hdf5/reader.hpp"
#include "io/hdf5/result_variables.hpp"
#include "io/hdf5/writer.hpp"
#include "solver/backends/backend.hpp"
#include "solver/run/plan.hpp"
#include "solver/run/result.hpp"

namespace yeecho {

/// The root attributes of one run, from `status` to `verified_error`.
Attributes run_attributes(const Plan& plan, const Result& result, const Backend& backend);

/// Writes /config and /warnings.
void write_provenance(Writer& writer, const std::string& config,
                      const std::vector<std::string>& warnings);

/// About how many bytes the variables of a complete run take.
double result_bytes(const Plan& plan);

inline constexpr const char* smaller_result_advice =
    "lower output.snapshots or output.sample_rate_hz";

/// "double" or "single".
std::string precision_name(Precision precision);

}  // namespace yeecho
