#include "app/run/case_record.hpp"

namespace yeecho {

CaseRecord case_record(Attributes attributes, const Experiment& experiment,
                       const PlasmaSamples& plasma, const Warnings& warnings, const Result& result,
                       const VariableSink& sink) {
  result_variables(experiment, plasma, result, sink);
  CaseRecord record{std::move(attributes), warnings + result.warnings, {}};
  record.attributes["status"] = result.status == Status::complete ? "complete" : "interrupted";
  record.attributes["solver_seconds"] = result.solver_seconds;
  if (result.verified_error) record.attributes["verified_error"] = *result.verified_error;
  if (result.failure) {
    record.attributes["failure"] = result.failure->what();
    record.warnings.push_back(failure_warning(*result.failure));
  }
  return record;
}

Warning failure_warning(const Error& failure) {
  const std::string place = failure.place();
  return {"failed", "the run failed" + (place.empty() ? "" : ": " + place), failure.problem()};
}

}  // namespace yeecho
