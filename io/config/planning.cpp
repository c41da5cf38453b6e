#include "io/config/planning.hpp"

#include <fmt/format.h>

#include "io/config/units.hpp"

namespace yeecho {

std::unique_ptr<const CasePlan> plan_case(const Config& config, Precision precision) {
  const Experiment& experiment = config.experiment;
  if (config.solver->dimensions() == 1) require_one_dimension(experiment);
  const Warnings warnings = config.warnings + unit_warnings(experiment);
  const std::optional<Warning> scale = doubtful_scale(experiment);
  std::unique_ptr<CasePlan> plan;
  try {
    plan = config.solver->plan(
        {experiment, config.numerics, precision, config.ensemble, scale.has_value()});
  } catch (const ResolutionError& error) {
    // A grid that does not suit the wave is more often a length or a frequency in the wrong unit.
    if (!scale) throw;
    throw InputError(scale->key, fmt::format("{}. If it is meant, {}", scale->text, error.what()));
  }

  plan->cyclotron =
      config.cyclotron ? config.cyclotron
                       : std::make_shared<const CyclotronLoss>(estimate_cyclotron_loss(experiment));
  const char* advice =
      plan->cyclotron->of_main_mode.empty()
          ? "the simulated echo leaves that out, so see /cyclotron/loss, or use other frequencies"
          : "the simulated echo leaves that out, so use other frequencies";
  plan->warnings = warnings + plan->warnings +
                   cyclotron_warnings(*plan->cyclotron, experiment.waveform().band_key(), advice);
  return plan;
}

}  // namespace yeecho
