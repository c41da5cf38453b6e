#include "solver/frequency/plan.hpp"

#include <fmt/format.h>

#include "solver/core/limits.hpp"
#include "solver/frequency/wave_field.hpp"
#include "solver/optics/fluctuation_rates.hpp"
#include "solver/signal/frozen/spectrum.hpp"
#include "solver/signal/frozen/tones.hpp"
#include "solver/signal/sampling.hpp"

namespace yeecho::frequency {
namespace {

/// For "auto".
constexpr double nodes_per_wavelength = 16;
/// One frequency of /wave then takes a gigabyte of memory.
constexpr std::size_t most_wave_nodes = 1'000'000;
/// What one wave takes for one interval on a recent core, in the order of Model.
constexpr double interval_seconds[] = {8e-8, 1.5e-7, 4e-7, 1.5e-6};

void check_size(const Experiment& experiment) {
  const double points = first_intervals(experiment) * points_per_interval;
  if (points <= limits::cells / 2.0) return;
  Experiment smooth = experiment;
  smooth.plasma.fluctuations.clear();
  const std::string problem = fmt::format("needs {:.3g} points on {:g} m, and the limit is {}",
                                          points, experiment.length, limits::cells / 2);
  if (first_intervals(smooth) < first_intervals(experiment))
    throw InputError(
        "plasma.fluctuations",
        fmt::format("turbulence this fine {}; raise correlation_length_m or lower k_max_per_m",
                    problem));
  throw InputError("grid.length_m", fmt::format("a wave of {:g} GHz {}; lengths are in metres",
                                                experiment.band().high / 1e9, problem));
}

std::size_t output_nodes(const Experiment& experiment, const Numerics& numerics) {
  const double wavelengths = experiment.length * experiment.band().high / speed_of_light;
  const std::size_t nodes = numerics.cells.value_or(
      !numerics.is_auto ? default_cells
                        : static_cast<std::size_t>(std::min<double>(
                              std::ceil(nodes_per_wavelength * wavelengths) + 1, limits::cells)));
  if (experiment.output.wave && nodes > most_wave_nodes) {
    throw InputError("grid.cells", fmt::format("gives /wave {} nodes, and the limit is {}; use "
                                               "fewer, which does not change the accuracy",
                                               nodes, most_wave_nodes));
  }
  return nodes;
}

void estimate_cost(Plan& plan) {
  const Experiment& experiment = plan.experiment;
  const Waveform& waveform = experiment.waveform();
  const std::size_t moments =
      waveform.is_steady() && !changes(experiment.plasma)
          ? 1
          : plan.samples * frozen::first_oversampling(waveform, plan.sample_rate, plan.shift);
  plan.solutions = static_cast<double>(waveform.pulse() != nullptr
                                           ? frozen::frequencies_solved(experiment).size()
                                           : waveform.tones().size() * moments *
                                                 experiment.distinct_starts().size());
  const double depth =
      std::ranges::max(plan.preview.rays, {}, &Ray::position).position / experiment.length;
  const auto waves = static_cast<double>(launch_for(experiment, plan.preview, plan.error_allowed())
                                             .partials(waveform.band().low, 1)
                                             .size());
  const double per_interval =
      waves * (1 + depth) / 2 *
      interval_seconds[static_cast<int>(model_for(experiment.source, plan.preview.equations))];
  plan.core_seconds = per_interval * first_intervals(experiment) * plan.solutions;
}

}  // namespace

Plan make_plan(const Experiment& experiment, const Numerics& numerics) {
  check_size(experiment);
  Plan plan{.experiment = experiment,
            .numerics = numerics,
            .preview = preview(experiment, preview_nodes),
            .nodes = output_nodes(experiment, numerics)};
  if (experiment.output.plasma) plan.plasma = experiment.sample_plasma(plan.nodes);
  plan.warnings = optics_warnings(experiment, plan.preview, Recorded::echo_and_transmission);
  if (const auto* times = std::get_if<std::vector<double>>(&experiment.output.snapshots);
      times && !times->empty()) {
    plan.warnings.push_back({"unused_key", "output.snapshots",
                             "the frequency-domain solver takes no snapshots; set output.wave to "
                             "true for its field, or use \"solver\": \"fdtd\""});
  }
  const bool is_pulse = experiment.waveform().pulse() != nullptr;
  const double end = is_pulse ? longest_wait(experiment, plan.preview.longest_delay)
                              : experiment.end_time().value();
  if (changes(experiment.plasma))
    plan.shift =
        probe_fluctuations(experiment, plan.preview, experiment.last_start() + end).shift();
  if (!is_pulse) {
    const Sampling sampling =
        receiver_sampling(experiment, plan.preview.delays(), plan.shift,
                          std::max(numerics.chosen.least_sample_rate,
                                   rate_for_echoes(experiment, plan.preview.longest_delay)));
    plan.sample_rate = sampling.rate;
    plan.samples = count_samples(experiment, sampling.rate, end);
    plan.warnings = plan.warnings + sampling.warnings;
  }
  estimate_cost(plan);
  return plan;
}

}  // namespace yeecho::frequency
