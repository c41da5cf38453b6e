#pragma once
// What a file keeps of a run of the frequency-domain solver.

#include "app/run/case_record.hpp"
#include "solver/frequency/backend.hpp"
#include "solver/frequency/plan.hpp"
#include "solver/signal/result.hpp"

namespace yeecho {

/// The root attributes and all warnings. `sink` gets the variables, but for /wave.
CaseRecord make_record(const frequency::Plan& plan, const Result& result,
                       const frequency::Backend& backend, const VariableSink& sink);

/// About how many bytes the variables of a complete run take.
double output_bytes(const frequency::Plan& plan);

/// How to make them fewer.
const char* smaller_advice(const frequency::Plan& plan);

}  // namespace yeecho
