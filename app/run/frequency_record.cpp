#include "app/run/frequency_record.hpp"

#include "io/hdf5/result_variables.hpp"
#include "solver/frequency/wave_field.hpp"

namespace yeecho {

CaseRecord make_record(const frequency::Plan& plan, const Result& result,
                       const frequency::Backend& backend, const VariableSink& sink) {
  cyclotron_variables(plan.cyclotron.get(), sink);
  return case_record({{"solver", "frequency"},
                      {"backend", backend.name()},
                      {"device", backend.device()},
                      {"precision", name_of(Precision::double_precision)}},
                     plan.experiment, plan.plasma, plan.warnings, result, sink);
}

double output_bytes(const frequency::Plan& plan) {
  const Experiment& experiment = plan.experiment;
  return result_bytes(experiment, plan.nodes, plan.samples) +
         (experiment.far_end == FarEnd::vacuum ? result_bytes(experiment, 0, plan.samples) : 0) +
         (experiment.output.wave
              ? wave_bytes(plan.nodes, frequency::wave_frequencies(experiment).size())
              : 0);
}

const char* smaller_advice(const frequency::Plan& plan) {
  return plan.experiment.output.wave
             ? "/wave holds every frequency at every node, so lower grid.cells, ask for fewer "
               "frequencies, or set output.wave to false"
             : "lower output.sample_rate_hz or grid.cells";
}

}  // namespace yeecho
