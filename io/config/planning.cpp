#include "io/config/planning.hpp"

#include <fmt/format.h>

#include "io/config/units.hpp"

namespace yeecho {
namespace {

/// Only fluctuations that vary along y scatter a tilted beam back, and a slab has none.
Warnings slab_warnings(const Experiment& experiment) {
  const auto varies_along_y = [](const Fluctuation& term) {
    const auto* turbulence = std::get_if<Turbulence>(&term);
    const auto* replay = std::get_if<Replay>(&term);
    return (turbulence != nullptr && turbulence->poloidal) ||
           (replay != nullptr && replay->frames->plane);
  };
  const Source& source = experiment.source;
  const std::vector<Fluctuation>& terms = experiment.plasma.fluctuations;
  if (source.dimensions == 2 || !source.direction.is_tilted() || terms.empty() ||
      (!source.waist && std::ranges::none_of(terms, varies_along_y)))
    return {};
  return {
      {"no_backscattering",
       source.direction.ny != 0 ? "source.elevation_deg" : "source.azimuth_deg",
       fmt::format(
           R"(in one dimension the fluctuations do not vary along y, so they scatter nothing back and give no Doppler shift. This signal is only {} mirror reflection; for backscattering, use "solver": "{}")",
           source.waist ? "what the antenna catches of the" : "the",
           solver_of_two_dimensions().name())}};
}

void require_replays_on_line(const Experiment& experiment) {
  constexpr std::size_t places = 257;
  for (std::size_t index = 0; index < experiment.plasma.fluctuations.size(); ++index) {
    const auto* replay = std::get_if<Replay>(&experiment.plasma.fluctuations[index]);
    if (replay == nullptr || !replay->frames->plane) continue;
    const ReplayMesh& mesh = replay->frames->plane->mesh;
    if (std::ranges::any_of(evenly_spaced(mesh.x_range[0], mesh.x_range[1], places),
                            [&](double x) { return mesh.covers(x, 0); }))
      continue;
    throw InputError(
        fmt::format("plasma.fluctuations.{}", index),
        fmt::format("the file has y from {:.4g} to {:.4g} m, and misses the line of sight at y = "
                    "0; move that axis, or if it is the machine's Z, give it as z_m",
                    mesh.y_range[0], mesh.y_range[1]));
  }
}

}  // namespace

std::unique_ptr<const CasePlan> plan_case(const Config& config, Precision precision) {
  const Experiment& experiment = config.experiment;
  if (config.solver->dimensions() == 1) {
    require_one_dimension(experiment);
    require_replays_on_line(experiment);
  }
  const Warnings warnings = config.warnings + unit_warnings(experiment) + slab_warnings(experiment);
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

  plan->warnings = warnings + plan->warnings;
  if (is_hot(experiment.plasma)) {
    plan->hot = config.hot ? config.hot : std::make_shared<const HotEcho>(experiment);
    plan->warnings = plan->warnings + plan->hot->warnings(experiment);
  }
  return plan;
}

}  // namespace yeecho
