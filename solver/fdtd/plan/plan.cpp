#include "solver/fdtd/plan/plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "solver/core/limits.hpp"
#include "solver/fdtd/grid/cell_averages.hpp"
#include "solver/fdtd/grid/filter_interval.hpp"
#include "solver/fdtd/grid/plasma_end.hpp"
#include "solver/fdtd/plan/auto_cells.hpp"
#include "solver/fdtd/plan/exact_pulse.hpp"
#include "solver/fdtd/plan/resolution.hpp"
#include "solver/plasma/density_sampler.hpp"
#include "solver/plasma/turbulence_field.hpp"
#include "solver/signal/decay_criterion.hpp"
#include "solver/signal/iq_receiver.hpp"
#include "solver/signal/result.hpp"
#include "solver/signal/sampling.hpp"

namespace yeecho::fdtd {
namespace {

/// The timeline of a large grid is made from this many nodes, so that a run past a limit is refused
/// before the grid has been sampled.
constexpr std::size_t timeline_nodes = 20'001;
/// A caller may raise the density to this many times its peak, or the band's highest cutoff.
constexpr double caller_headroom = 2;
/// A pulse whose plasma still rings may go on to this many times its usual limit,
constexpr std::int64_t most_prolonging = 16;
/// but only to this many updates of an O-mode node, which take a CPU core a few seconds.
constexpr double cheap_updates = 5e9;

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

/// What a fast chirp launches from before its band to its end, as far as its receiver hears that.
/// Empty if it stays near its band.
std::vector<Band> overrun_bands(const Experiment& experiment, const Timeline& timeline) {
  constexpr double near_fraction = 0.02;
  constexpr std::size_t edges = 65;
  const Band own = experiment.band();
  const double reach = IqReceiver::stopband * timeline.sample_rate;
  const Band all{std::max(timeline.launched.low, own.low - reach),
                 std::min(timeline.launched.high, own.high + reach)};
  if (all.low > (1 - near_fraction) * own.low && all.high < (1 + near_fraction) * own.high)
    return {};
  const std::vector<double> frequencies = evenly_spaced(all.low, all.high, edges);
  std::vector<Band> bands(edges - 1);
  for (std::size_t k = 0; k < bands.size(); ++k) bands[k] = {frequencies[k], frequencies[k + 1]};
  return bands;
}

/// Where the waves are, if that is not the source's band. Steady tones hold their own frequencies,
/// with the shifts that their receiver passes.
std::vector<Band> occupied_bands(const Experiment& experiment, const Timeline& timeline) {
  std::vector<Band> bands;
  if (experiment.waveform().pulse() != nullptr) return bands;
  if (!experiment.waveform().is_steady()) return overrun_bands(experiment, timeline);
  const Band all = experiment.band();
  const double shift = changes(experiment.plasma) ? timeline.sample_rate : 0;
  for (const Tone& tone : experiment.waveform().tones())
    bands.push_back(
        {std::max(tone.start - shift, all.low), std::min(tone.start + shift, all.high)});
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
            R"(needs "solver": "frequency", because the FDTD solver {}; set that, or leave this key out)",
            reason));
  };
  constexpr const char* along_x = "launches a plane wave along x";
  if (source.direction.ny != 0) refuse("source.elevation_deg", along_x);
  if (source.direction.nz != 0) refuse("source.azimuth_deg", along_x);
  if (source.waist) refuse("source.waist_m", along_x);
  if (experiment.output.wave) refuse("output.wave", "gives its fields as snapshots");
}

/// The most steps of a pulse, if it is prolonged while that is cheap.
std::int64_t prolonged_steps(const Discretisation& grid, const GridDesign& design,
                             std::int64_t usual, bool has_resonance) {
  const auto cheap = static_cast<std::int64_t>(
      cheap_updates / (node_cost(design.equations) * static_cast<double>(grid.problem.nodes())));
  std::int64_t steps = std::min(most_prolonging * usual, cheap);
  // A run without the filter must end before the false echo comes.
  while (has_resonance && grid.problem.filter_interval == 0 && steps > usual &&
         filter_interval(grid, design, false, steps) != 0)
    steps -= steps / 4;
  return std::max(steps, usual);
}

Plan plan_on(const Experiment& experiment, const Numerics& numerics, std::size_t cells,
             Precision precision, Control control) {
  check_resolution(experiment, cells);
  const bool large = cells > large_grid;
  const bool between = ends_between_nodes(experiment);
  const auto preview_on = [&](std::size_t nodes) {
    return between ? preview(up_to_last_node(experiment, nodes), nodes)
                   : preview(experiment, nodes);
  };
  Preview seen = preview_on(large ? timeline_nodes : cells);
  Timeline timeline = make_timeline(experiment, seen, cells);
  if (large) seen = preview_on(cells);
  const double plasma_end = experiment.last_start() + timeline.record_end;
  Warnings warnings = optics_warnings(experiment, seen) + timeline.warnings +
                      check_aliasing(experiment, cells, plasma_end);

  std::optional<FluctuationRates> rates;
  if (changes(experiment.plasma)) rates = probe_fluctuations(experiment, seen, plasma_end);
  if (rates && experiment.waveform().pulse() == nullptr)
    warnings = warnings + check_shift(experiment, timeline.sample_rate, rates->shift());

  // Other changes may bring a wave to the absorber later, or shift it, without notice.
  const bool is_foreseen =
      control == Control::case_alone && changes_only_by_turbulence(experiment.plasma);
  const GridDesign design{
      .order = numerics.order,
      .far_end = experiment.far_end,
      .band = experiment.band(),
      .angle = seen.polarization.angle,
      .equations = control == Control::caller ? Equations::full : seen.equations,
      .precision = precision,
      .max_density = design_density(experiment, seen.plasma, timeline, rates, control),
      .ends_between_nodes = between,
      .last_density = rates ? last_density(experiment, seen.plasma, plasma_end) : std::nullopt,
      .occupied = control == Control::case_alone ? occupied_bands(experiment, timeline)
                                                 : std::vector<Band>(),
      .heard = is_foreseen ? heard_band(experiment, timeline) : std::nullopt,
      .tolerated_echo = is_foreseen && !numerics.cells ? numerics.tolerance : 0,
      .changes_slowly =
          is_foreseen && rates && rates->shift() < slow_change * experiment.band().low};
  CellAverages averages(experiment.plasma, seen.plasma, design);
  Discretisation grid = discretise_averaged(seen.plasma, averages, design);
  Schedule schedule = make_schedule(experiment, timeline, rates, grid.dt);
  const bool may_change = rates || control == Control::caller;
  if (seen.reaches_resonance || may_change)
    grid.problem.filter_interval =
        filter_interval(grid, design, rates.has_value(), schedule.most_steps);
  if (schedule.most_steps > schedule.expected_steps) {
    // A pulse's run ends only after a whole hop of the decay criterion.
    const double hop = DecayCriterion::hop / echo_rate(*experiment.waveform().pulse());
    schedule.most_steps += std::llround(hop / grid.dt) + 2;
    if (control != Control::caller)
      schedule.most_steps =
          prolonged_steps(grid, design, schedule.most_steps, seen.reaches_resonance);
  }

  const double max_density = design.max_density.value_or(std::ranges::max(seen.plasma.density));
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

Plan make_plan(const Experiment& experiment, const Numerics& numerics, Precision precision,
               Control control) {
  refuse_frequency_domain_keys(experiment);
  if (numerics.cells) check_snapshots(experiment, *numerics.cells);
  const auto search = [&](const Experiment& one) {
    return choose_cells(plan_on(one, numerics, trial_cells(one), precision, control));
  };
  Numerics known = numerics;
  if (!known.cells && !known.shared_cells) known.shared_cells = shared_cells(experiment, search);
  const std::size_t shared = known.shared_cells.value_or(0);
  const std::size_t cells = known.cells ? *known.cells : shared != 0 ? shared : search(experiment);
  Plan plan = plan_on(experiment, known, cells, precision, control);
  if (experiment.waveform().pulse() != nullptr && !changes(experiment.plasma) &&
      control == Control::case_alone)
    plan.exact = std::make_shared<ExactPulse>();
  if (numerics.cells && numerics.tolerance != default_tolerance) {
    plan.warnings.push_back(
        {"unused_key", "grid.phase_tolerance_rad",
         "has no effect on the grid, as the number of cells is given, and only sets the "
         "error that is tolerated; set grid.cells to \"auto\""});
  }
  return plan;
}

}  // namespace yeecho::fdtd
