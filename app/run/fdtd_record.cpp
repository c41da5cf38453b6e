#include "app/run/fdtd_record.hpp"

#include "io/hdf5/result_variables.hpp"

namespace yeecho {

CaseRecord make_record(const fdtd::Plan& plan, const Result& result, const fdtd::Backend& backend,
                       const VariableSink& sink) {
  Attributes attributes{{"solver", "fdtd"},
                        {"backend", backend.name()},
                        {"device", backend.device()},
                        {"precision", name_of(backend.precision())},
                        {"dt_s", plan.schedule.dt},
                        {"steps", result.steps},
                        {"cell_updates", static_cast<std::int64_t>(plan.cells()) * result.steps},
                        {"stepped_updates", result.stepped_updates},
                        {"time_segments", result.time_segments}};
  if (result.verified_error) attributes["verified_on"] = name_of(result.verified_on);
  cyclotron_variables(plan.cyclotron.get(), sink);
  return case_record(std::move(attributes), plan.experiment, plan.plasma(), plan.warnings, result,
                     sink);
}

double output_bytes(const fdtd::Plan& plan) {
  return result_bytes(plan.experiment, plan.cells(), plan.timeline.samples) +
         snapshot_bytes(plan.experiment, plan.cells());
}

const char* smaller_advice(const fdtd::Plan&) {
  return "lower output.snapshots or output.sample_rate_hz";
}

}  // namespace yeecho
