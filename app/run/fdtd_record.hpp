#pragma once
// What a file keeps of an FDTD run.

#include "app/run/case_record.hpp"
#include "solver/fdtd/backends/backend.hpp"
#include "solver/fdtd/plan/plan.hpp"
#include "solver/signal/result.hpp"

namespace yeecho {

/// The root attributes and all warnings. `sink` gets the variables, but for the snapshots.
CaseRecord make_record(const fdtd::Plan& plan, const Result& result, const fdtd::Backend& backend,
                       const VariableSink& sink);

/// About how many bytes the variables of a complete run take.
double output_bytes(const fdtd::Plan& plan);

/// How to make them fewer.
const char* smaller_advice(const fdtd::Plan& plan);

}  // namespace yeecho
