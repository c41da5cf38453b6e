#pragma once
// What a file keeps of any run.

#include "io/hdf5/result_variables.hpp"
#include "io/parts/record.hpp"

namespace yeecho {

/// Takes one row of each variable of /snapshots or /wave, for the case with this index.
using RowSink = std::function<void(std::size_t, std::vector<Variable>)>;

/// An observer that turns a batch's snapshots and wave fields into rows. The plans must outlive it.
Observer observer_of_rows(std::span<const std::shared_ptr<const CasePlan>> plans,
                          const RowSink& sink);

/// The positions that belong to those rows.
std::vector<Variable> row_positions(const CasePlan& plan);

/// The root attributes and all warnings. The other variables go to `sink`, and not into the record.
CaseRecord case_record(const Solver& solver, const CasePlan& plan, const Hardware& hardware,
                       const Result& result, const VariableSink& sink);

/// How a failure stands among a file's warnings.
Warning failure_warning(const Error& failure);

}  // namespace yeecho
