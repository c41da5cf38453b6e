#include "app/run/case_record.hpp"
#include <algorithm>

namespace yeecho {

Observer observer_of_rows(std::span<const std::shared_ptr<const CasePlan>> plans,
                          const RowSink& sink) {
  return {.snapshot =
              [plans, sink](std::size_t k, const Snapshot& snapshot) {
                sink(k, snapshot_rows(plans[k]->experiment(), snapshot));
              },
          .wave =
              [plans, sink](std::size_t k, const WaveField& field) {
                sink(k, wave_rows(plans[k]->experiment(), field));
              }};
}

std::vector<Variable> row_positions(const CasePlan& plan) {
  const Cost cost = plan.cost();
  return cost.snapshots > 0 ? snapshot_positions(plan.experiment(), plan.plasma().x)
                            : wave_positions(plan);
}

CaseRecord case_record(const Solver& solver, const CasePlan& plan, const Hardware& hardware,
                       const Result& result, const VariableSink& sink) {
  cyclotron_variables(plan.hot.get(), sink);
  result_variables(plan.experiment(), plan.plasma(), result, sink);
  plasma_map_variables(plan.experiment(), plan.plasma_map(), sink);
  CaseRecord record{plan.attributes(result), plan.warnings + result.warnings, {}};
  record.attributes.insert({{"solver", std::string(solver.name())},
                            {"backend", hardware.backend},
                            {"device", hardware.device},
                            {"precision", name_of(result.precision.value_or(hardware.precision))},
                            {"status", name_of(result.status)},
                            {"solver_seconds", result.solver_seconds},
                            {"cells", static_cast<std::int64_t>(plan.cost().nodes)},
                            {"refinements", std::ssize(result.refinements)}});
  if (plan.hot) record.attributes["electrons"] = name_of(plan.experiment().plasma.electrons.model);
  if (result.reception) record.attributes["sample_rate_hz"] = plan.cost().sample_rate;
  if (result.reflection)
    record.attributes["replaced_values"] = std::ranges::count(result.reflection->replaced, 1);
  if (result.verified_error) {
    record.attributes["verified_error"] = *result.verified_error;
    record.attributes["verified_on"] = name_of(result.verified_on);
  }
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
