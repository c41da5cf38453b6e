#include "solver/fdtd/plan/plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "solver/core/limits.hpp"
#include "solver/core/reductions.hpp"
#include "solver/fdtd/grid/cell_averages.hpp"
#include "solver/fdtd/grid/filter_interval.hpp"
#include "solver/fdtd/plan/auto_absorber.hpp"
#include "solver/fdtd/plan/auto_cells.hpp"
#include "solver/fdtd/plan/exact_pulse.hpp"
#include "solver/fdtd/plan/resolution.hpp"
#include "solver/plasma/density_sampler.hpp"
#include "solver/plasma/turbulence_field.hpp"
#include "solver/signal/decay_criterion.hpp"
#include "solver/signal/iq_receiver.hpp"
#include "solver/signal/result.hpp"

namespace yeecho::fdtd {
namespace {

/// The timeline of a large grid is made from this many nodes, so that a run past a limit is refused
/// before the grid has been sampled.
constexpr std::size_t timeline_nodes = 20'001;
/// A caller may raise the density to this many times its peak, or the band's highest cutoff.
constexpr double caller_headroom = 2;
/// A plasma changes slowly if it shifts a wave by less than this fraction of its frequency.
constexpr double slow_change = 1e-4;

/// The density that the time step must allow for, if the density can change.
std::optional<double> design_density(const Experiment& experiment, const PlasmaSamples& plasma,
                                     const Timeline& timeline,
                                     const std::optional<FluctuationRates>& rates,
                                     Control control) {
  if (const auto& given = experiment.plasma.max_density) {
    const auto peak = std::ranges::max_element(plasma.density);
    if (*peak <= *given) return given;
    throw InputError(
        "plasma.max_density_m3",
        fmt::format(
            "{:g} is below the density at t = 0, {:.4g} at x = {:.4g} m; raise it, or leave it out",
            *given, *peak, plasma.x[peak - plasma.density.begin()]));
  }
  if (control == Control::caller)
    return caller_headroom *
           std::max(std::ranges::max(plasma.density), cutoff_density(timeline.launched.high));
  return rates ? std::optional(rates->max_density) : std::nullopt;
}

/// The range of the density on the last node, where an absorber continues it.
std::optional<std::array<double, 2>> last_density(const Experiment& experiment,
                                                  const PlasmaSamples& plasma, double duration) {
  if (experiment.far_end != FarEnd::absorber) return std::nullopt;
  constexpr int moments = 32;
  std::vector<double> times = probe_times(duration, moments);
  times.push_back(duration);
  DensitySampler sampler(experiment.plasma, {plasma.x.back()});
  std::array range{plasma.density.back(), plasma.density.back()};
  for (const double time : times) {
    if (const auto density = sampler.if_finite(time))
      range = {std::min(range[0], density->back()), std::max(range[1], density->back())};
  }
  return range;
}

/// A fast chirp also launches frequencies before and after its band. The absorber and the filter
/// must serve those that its receiver hears.
Band served_band(const Experiment& experiment, const Timeline& timeline) {
  constexpr double near_fraction = 0.02;
  const Band own = experiment.band();
  if (!experiment.waveform().duration()) return own;
  const double reach = IqReceiver::stopband * timeline.sample_rate;
  const Band all{std::max(timeline.launched.low, own.low - reach),
                 std::min(timeline.launched.high, own.high + reach)};
  const bool stays_near =
      all.low > (1 - near_fraction) * own.low && all.high < (1 + near_fraction) * own.high;
  return stays_near ? own : all;
}

/// Steady tones hold only their own frequencies, with the shifts that their receiver passes. A
/// caller may shift a tone anywhere in the band.
std::vector<Band> occupied_bands(const Experiment& experiment, const Timeline& timeline,
                                 Control control) {
  if (control == Control::caller) return {};
  const Band all = experiment.band();
  std::vector<Band> bands = experiment.waveform().bands_around_tones(
      changes(experiment.plasma) ? timeline.sample_rate : 0);
  for (Band& band : bands) band = {std::max(band.low, all.low), std::min(band.high, all.high)};
  return bands;
}

std::optional<Band> heard_band(const Experiment& experiment, const Timeline& timeline) {
  if (!experiment.waveform().is_steady()) return std::nullopt;
  return Band{experiment.band().low - timeline.sample_rate,
              experiment.band().high + timeline.sample_rate};
}

Warnings check_aliasing(const Experiment& experiment, std::size_t cells, double duration) {
  const auto aliasing = find_aliasing(experiment, cells, duration);
  if (!aliasing) return {};
  if (aliasing->severe) throw InputError(aliasing->warning.key, aliasing->warning.text);
  return {aliasing->warning};
}

void check_snapshots(const Experiment& experiment, std::size_t cells) {
  const auto& snapshots = experiment.output.snapshots;
  const auto* times = std::get_if<std::vector<double>>(&snapshots);
  const double bytes =
      snapshot_bytes(experiment, cells, times ? times->size() : std::get<std::size_t>(snapshots));
  if (bytes <= limits::output_bytes) return;
  throw InputError(
      "output.snapshots",
      fmt::format(
          "the snapshots of {} cells take {:.3g} TB, and the limit is {:g} TB; ask for fewer",
          cells, bytes / 1e12, limits::output_bytes / 1e12));
}

void refuse_frequency_domain_keys(const Experiment& experiment) {
  const Source& source = experiment.source;
  const auto refuse = [](const char* key, const char* reason) {
    throw InputError(
        key,
        fmt::format(
            R"(needs "solver": "frequency", or "fdtd2d" for two dimensions, because the FDTD solver {}; set that, or leave this key out)",
            reason));
  };
  constexpr const char* along_x = "launches a plane wave along x";
  if (source.direction.ny != 0) refuse("source.elevation_deg", along_x);
  if (source.direction.nz != 0) refuse("source.azimuth_deg", along_x);
  if (source.waist) refuse("source.waist_m", along_x);
  if (experiment.output.wave) refuse("output.wave", "gives its fields as snapshots");
}

/// The rounding of single precision changes an echo by up to 1e-4 on the default grid, and adds up
/// along a longer one. A grid that was not chosen for the tolerance may be far more exact than
/// that.
Precision precision_for(const Numerics& numerics, std::size_t cells, Precision asked,
                        Control control) {
  if (asked != Precision::automatic) return asked;
  const double rounding = 1e-4 * std::max(static_cast<double>(cells) / default_cells, 1.0);
  return numerics.is_auto && control == Control::case_alone && rounding <= numerics.tolerance / 10
             ? Precision::single_precision
             : Precision::double_precision;
}

Plan plan_on(const Experiment& experiment, Numerics numerics, std::size_t cells,
             Precision precision, Control control) {
  numerics.chosen.cells = cells;
  check_resolution(experiment, cells);
  const bool large = cells > large_grid;
  const bool between = ends_between_nodes(experiment);
  const auto preview_on = [&](std::size_t nodes) {
    return between ? preview(up_to_last_node(experiment, nodes), nodes)
                   : preview(experiment, nodes);
  };
  Preview seen = preview_on(large ? timeline_nodes : cells);
  // The sample rate of tones depends on the plasma's changes, which are probed up to a pulse's end.
  Timeline timeline = make_timeline(experiment, seen, numerics.chosen, 0);
  if (large) seen = preview_on(cells);
  const double plasma_end = experiment.last_start() + timeline.record_end;
  const Warnings aliasing = check_aliasing(experiment, cells, plasma_end);
  std::optional<FluctuationRates> rates;
  if (changes(experiment.plasma)) {
    // A pulse runs on after its echo, while tones ignore the plasma after their last sample.
    const bool is_pulse = experiment.waveform().pulse() != nullptr;
    rates = probe_fluctuations(experiment, seen, plasma_end, is_pulse ? timeline.latest_end : 0);
    timeline = make_timeline(experiment, seen, numerics.chosen, rates->shift());
  }
  Warnings warnings = optics_warnings(experiment, seen) + timeline.warnings + aliasing;

  // Other changes may bring a wave to the absorber later, or shift it, without notice.
  const bool is_foreseen =
      control == Control::case_alone && changes_only_by_turbulence(experiment.plasma);
  const GridDesign design{
      .order = numerics.order,
      .far_end = experiment.far_end,
      .band = served_band(experiment, timeline),
      .angle = seen.polarization.angle,
      .equations = control == Control::caller ? Equations::full : seen.equations,
      .precision = precision_for(numerics, cells, precision, control),
      .max_density = design_density(experiment, seen.plasma, timeline, rates, control),
      .ends_between_nodes = between,
      .last_density = rates ? last_density(experiment, seen.plasma, plasma_end) : std::nullopt,
      .occupied = occupied_bands(experiment, timeline, control),
      .heard = is_foreseen ? heard_band(experiment, timeline) : std::nullopt,
      .tolerated_echo =
          is_foreseen && numerics.is_auto && numerics.chosen.wait == 1 ? numerics.tolerance : 0,
      .least_index = numerics.chosen.absorber_index.value_or(usual_least_index),
      .changes_slowly =
          is_foreseen && rates && rates->shift() < slow_change * experiment.band().low};
  CellAverages averages(experiment.plasma, seen.plasma, design);
  Discretisation grid = discretise_averaged(seen.plasma, averages, design);
  const bool jump_moves = experiment.plasma.displacement && !averages.jumps().empty();
  Schedule schedule = make_schedule(experiment, timeline, rates, grid.dt,
                                    numerics.chosen.density_updates, jump_moves);
  const bool may_change = rates || control == Control::caller;
  // The rays know only the source's own band.
  if (seen.reaches_resonance || may_change || design.band != experiment.band())
    grid.problem.filter_interval =
        filter_interval(grid, design, rates.has_value(), schedule.most_steps);
  if (schedule.most_steps > schedule.expected_steps) {
    // A pulse's run ends only after a whole hop of the decay criterion.
    const double hop = DecayCriterion::hop_time(*experiment.waveform().pulse());
    schedule.most_steps += std::llround(hop / grid.dt) + 2;
  }

  const double max_density = design.max_density.value_or(highest_of(seen.plasma.density));
  return {experiment,
          numerics,
          std::move(seen),
          std::move(timeline),
          design,
          std::move(schedule),
          std::move(grid.problem),
          max_density,
          rates ? rates->shift() : 0,
          std::move(warnings)};
}

}  // namespace

Plan make_plan(const Experiment& experiment, Numerics numerics, Precision precision,
               Control control) {
  refuse_frequency_domain_keys(experiment);
  if (!numerics.is_auto) check_snapshots(experiment, numerics.cells.value_or(default_cells));
  // The cells and the absorber are chosen without the turbulence, so that all its seeds share them.
  Experiment smooth = experiment;
  const bool is_turbulent = std::erase_if(smooth.plasma.fluctuations, [](const Fluctuation& term) {
                              return std::holds_alternative<Turbulence>(term);
                            }) > 0;
  const auto smooth_plan = [&](std::size_t cells) {
    return plan_on(smooth, numerics, cells, precision, control);
  };
  Choices& chosen = numerics.chosen;
  if (numerics.cells) chosen.cells = numerics.cells;
  if (!chosen.cells) chosen.cells = choose_cells(experiment, numerics, smooth_plan);
  Plan plan = plan_on(experiment, numerics, *chosen.cells, precision, control);
  if (!chosen.absorber_index && control == Control::case_alone) {
    chosen.absorber_index = plan.numerics.chosen.absorber_index =
        is_turbulent ? choose_absorber(smooth_plan(*chosen.cells)) : choose_absorber(plan);
    if (chosen.absorber_index != usual_least_index)
      plan = plan_on(experiment, numerics, *chosen.cells, precision, control);
  }
  plan.control = control;
  plan.asked_precision = precision;
  if (experiment.waveform().pulse() != nullptr && !changes(experiment.plasma) &&
      control == Control::case_alone)
    plan.exact = std::make_shared<ExactPulse>();
  return plan;
}

double step_cost(const Plan& plan) {
  constexpr double density_cost = 100;  // Of one value of a changing density.
  const std::int64_t interval = plan.schedule.density_update_interval;
  return static_cast<double>(plan.problem.nodes()) *
         (node_cost(plan.problem.equations) +
          (interval == 0 ? 0 : density_cost / static_cast<double>(interval)));
}

double run_cost(const Plan& plan) {
  return step_cost(plan) * static_cast<double>(plan.schedule.expected_steps *
                                               std::ssize(plan.experiment.distinct_starts()));
}

}  // namespace yeecho::fdtd
