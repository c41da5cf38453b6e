#include "io/config/planning.hpp"

#include <fmt/format.h>

#include "io/config/units.hpp"
#include "io/hdf5/result_variables.hpp"
#include "io/limits.hpp"
#include "solver/fdtd/plan/resolution.hpp"

namespace yeecho {
namespace {

void check_snapshots(const Experiment& experiment, std::size_t cells) {
  const double bytes = snapshot_bytes(experiment, cells);
  if (bytes <= limits::output_bytes) return;
  throw InputError(
      "output.snapshots",
      fmt::format(
          "the snapshots of {} cells take {:.3g} TB, and the limit is {:g} TB; ask for fewer",
          cells, bytes / 1e12, limits::output_bytes / 1e12));
}

/// Adds what a config gives to the plan of either solver. `warnings` come first.
template <class Plan>
Plan completed(Plan plan, const Config& config, const Warnings& warnings) {
  plan.cyclotron =
      config.cyclotron
          ? config.cyclotron
          : std::make_shared<const CyclotronLoss>(estimate_cyclotron_loss(config.experiment));
  const char* key = config.experiment.waveform().band_key();
  plan.warnings =
      warnings + plan.warnings +
      cyclotron_warnings(*plan.cyclotron, key,
                         plan.cyclotron->of_main_mode.empty()
                             ? "the simulated echo leaves that out, so see /cyclotron/loss, or use "
                               "other frequencies"
                             : "the simulated echo leaves that out, so use other frequencies");
  return plan;
}

}  // namespace

fdtd::Plan plan_fdtd(const Config& config, Precision precision, fdtd::Control control) {
  const Experiment& experiment = config.experiment;
  const Warnings warnings = config.warnings + unit_warnings(experiment);
  const std::optional<Warning> doubt = doubtful_scale(experiment);
  if (config.fdtd.cells) check_snapshots(experiment, *config.fdtd.cells);
  try {
    // The search on so large a grid takes minutes, and the warning would come only after it.
    if (doubt && !config.fdtd.cells && fdtd::generous_cells(experiment) > fdtd::large_grid) {
      throw fdtd::ResolutionError("grid.cells",
                                  fmt::format("give a number in place of \"auto\", at least {}",
                                              fdtd::fewest_cells(experiment)));
    }
    return completed(fdtd::make_plan(experiment, config.fdtd, precision, control), config,
                     warnings);
  } catch (const fdtd::ResolutionError& error) {
    // A grid that does not suit the wave is more often a length or a frequency in the wrong unit.
    if (!doubt) throw;
    throw InputError(doubt->key, fmt::format("{}. If it is meant, {}", doubt->text, error.what()));
  }
}

frequency::Plan plan_frequency(const Config& config) {
  const Warnings warnings = config.warnings + unit_warnings(config.experiment);
  return completed(frequency::make_plan(config.experiment, config.frequency), config, warnings);
}

CasePlan plan_case(const Config& config, Precision precision) {
  if (config.solver == Solver::frequency) return plan_frequency(config);
  return plan_fdtd(config, precision);
}

}  // namespace yeecho
