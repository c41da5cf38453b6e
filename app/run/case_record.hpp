#pragma once
// What a file keeps of any run.

#include "io/hdf5/result_variables.hpp"
#include "io/record/record.hpp"
#include "solver/plasma/plasma.hpp"
#include "solver/signal/result.hpp"
#include "solver/source/experiment.hpp"

namespace yeecho {

/// Adds what every solver has to one solver's own `attributes`. `warnings` are those of its plan.
/// The variables go to `sink`, and not into the record.
CaseRecord case_record(Attributes attributes, const Experiment& experiment,
                       const PlasmaSamples& plasma, const Warnings& warnings, const Result& result,
                       const VariableSink& sink);

/// A solver's record with its variables in it.
template <class Plan, class Backend>
CaseRecord whole_record(const Plan& plan, const Result& result, const Backend& backend) {
  std::vector<Variable> variables;
  CaseRecord record = make_record(plan, result, backend, appending_to(variables));
  record.variables = std::move(variables);
  return record;
}

/// How a failure stands among a file's warnings.
Warning failure_warning(const Error& failure);

}  // namespace yeecho
