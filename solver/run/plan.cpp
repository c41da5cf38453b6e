#include "solver/run/plan.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "solver/grid/discretise.hpp"
#include "solver/model/constants.hpp"
#include "solver/model/errors.hpp"
#include "solver/model/limits.hpp"
#include "solver/model/plausibility.hpp"
#include "solver/run/auto_cells.hpp"
#include "solver/run/outlook.hpp"
#include "solver/run/schedule.hpp"

namespace yeecho {
namespace {

void append(std::vector<std::string>& warnings, const std::vector<std::string>& more) {
  warnings.insert(warnings.end(), more.begin(), more.end());
}

/// A grid that does not suit the wave is more often a length or a frequency in the wrong unit.
[[noreturn]] void refuse_grid(const Case& spec, const char* key, const std::string& problem) {
  const auto doubt = doubtful_scale(spec);
  if (!doubt) throw InputError(key, problem);
  throw InputError(fmt::format("{}. If it is meant, {}: {}", *doubt, key, problem));
}

void check_resolution(const Case& spec, std::size_t cells, double frequency) {
  const Grid& grid = spec.grid;
  const std::size_t needed = cells_for(grid, frequency, fewest_cells_per_wavelength);
  if (needed > limits::cells) {
    refuse_grid(
        spec, "grid.length_m",
        fmt::format("{:g} m needs {} cells at {:g} GHz, and the limit is {}; lengths are in metres",
                    grid.length, needed, frequency / 1e9, limits::cells));
  }
  if (cells >= needed) return;
  refuse_grid(
      spec, "grid.cells",
      fmt::format("{} cells give {:.2g} per wavelength at {:.4g} GHz; use at least {}{}", cells,
                  static_cast<double>(cells - 1) * speed_of_light / (frequency * grid.length),
                  frequency / 1e9, needed, doubtful_scale(spec) ? "" : ", or \"auto\""));
}

/// An absorber is up to 50 wavelengths long, however short the grid.
void check_absorber(const Case& spec, std::size_t cells, double frequency) {
  const double per_wavelength =
      static_cast<double>(cells - 1) * speed_of_light / (frequency * spec.grid.length);
  if (per_wavelength <= 2e5) return;
  refuse_grid(spec, "grid.cells",
              fmt::format("{} cells on {:g} m give {:.3g} per wavelength at {:.4g} GHz, and "
                          "the limit is 2e5; use fewer, or \"auto\"",
                          cells, spec.grid.length, per_wavelength, frequency / 1e9));
}

/// Fills in the rays and the last echo. Returns whether any of the wave may reach a resonance.
bool trace_rays(Plan& plan, CellType cell_type) {
  constexpr std::size_t most_rays = 33;
  const Band band = band_of(plan.spec.source);
  const auto* comb = std::get_if<Comb>(&plan.spec.source.signal);
  std::vector<double> frequencies = comb && comb->frequencies.size() <= most_rays
                                        ? comb->frequencies
                                        : evenly_spaced(band.low, band.high, most_rays);
  std::ranges::sort(frequencies);

  const Optics optics(plan.plasma, plan.spec.grid.far_end, plan.plasma.x.size() / 1024 + 1);
  bool resonance =
      cell_type == CellType::full;  // One mode can turn into the other past its cutoff.
  for (const double frequency : frequencies) {
    const Ray& ray = plan.rays.emplace_back(optics.trace(plan.mode, frequency));
    resonance |= ray.reaches_resonance;
    plan.last_echo = std::max(plan.last_echo, ray.last_echo);
    if (cell_type != CellType::full) continue;
    plan.last_echo =
        std::max(plan.last_echo,
                 optics.trace(plan.mode == Mode::o ? Mode::x : Mode::o, frequency).last_echo);
  }
  return resonance;
}

Band launched_band(const Source& source, const Timeline& timeline) {
  const Band band = band_of(source);
  if (!std::holds_alternative<Chirp>(source.signal)) return band;
  const Tone tone = tones_of(source).front();
  const auto [low, high] =
      std::minmax({tone.frequency(timeline.start), tone.frequency(timeline.latest)});
  if (low < 0.3 * band.low) {
    throw InputError("source.sweep_time_s",
                     fmt::format("{:g} s is too fast: the chirp runs {:.3g} s longer for the "
                                 "receiver to settle, and would reach {:.3g} GHz; lengthen it",
                                 std::get<Chirp>(source.signal).sweep_time,
                                 timeline.latest - timeline.watched - timeline.start, low / 1e9));
  }
  return {low, high};
}

void check_replays(const Plasma& plasma, double duration) {
  for (std::size_t index = 0; index < plasma.fluctuations.size(); ++index) {
    const auto* replay = std::get_if<Replay>(&plasma.fluctuations[index]);
    if (replay == nullptr) continue;
    const std::vector<double>& time = replay->frames->time;
    const std::string key = fmt::format("plasma.fluctuations.{}.time_s", index);
    if (time.front() > 1e-6 * duration) {
      throw InputError(key, fmt::format("the file starts at {:.9g} s, and the run at 0; subtract "
                                        "that from its times, so that it covers the run",
                                        time.front()));
    }
    if (time.back() >= duration * (1 - 1e-6)) continue;
    throw InputError(key,
                     fmt::format("the file runs from {:g} to {:g} s, and the run from 0 to {:g} s; "
                                 "set a shorter duration_s, or "
                                 "give a file that covers the run",
                                 time.front(), time.back(), duration));
  }
}

/// The density that the time step must allow for, if it can change.
std::optional<double> design_density(const Plan& plan, const std::optional<Motion>& motion,
                                     Control control) {
  const auto peak = std::ranges::max_element(plan.plasma.density);
  if (const auto& given = plan.spec.plasma.max_density) {
    if (*peak > *given) {
      throw InputError(
          "plasma.max_density_m3",
          fmt::format("{:g} is below the density at t = 0, {:.4g} at x = {:.4g} m; raise it, or "
                      "leave it out",
                      *given, *peak, plan.plasma.x[peak - plan.plasma.density.begin()]));
    }
    return given;
  }
  if (control == Control::caller) return 2 * std::max(*peak, cutoff_density(plan.launched.high));
  return motion ? std::optional(motion->max_density) : std::nullopt;
}

/// Refuses too many steps, samples or snapshots, before the costly probing of a changing plasma.
void check_limits(Plan& plan, const Timeline& timeline) {
  const Case& spec = plan.spec;
  const auto cells = static_cast<double>(spec.grid.cells.value());
  const double longest_step = spec.grid.length / (cells - 1) / speed_of_light;
  const Schedule schedule = make_schedule(plan, timeline, {}, longest_step);
  const std::size_t snapshots = schedule.snapshot_steps.size();
  const double bytes =
      static_cast<double>(snapshots) * cells * (changes(spec.plasma) ? 6 : 5) * sizeof(double);
  if (bytes <= limits::output_bytes) return;
  throw InputError("output.snapshots",
                   fmt::format("{} snapshots of {} cells take {:.3g} TB, and the limit is {:g} TB; "
                               "ask for fewer",
                               snapshots, cells, bytes / 1e12, limits::output_bytes / 1e12));
}

/// Even sampling this many cells takes more time and memory than a refusal may.
constexpr std::size_t large_grid = 500'000;

/// A coarse sample of the plasma gives the same timeline.
void check_limits_coarsely(const Case& spec) {
  Plan sketch;
  sketch.spec = spec;
  sketch.plasma = sample(spec.plasma, evenly_spaced(0, spec.grid.length, 20'001));
  const Launch launch = launch_of(spec, sketch.plasma);
  sketch.mode = launch.mode;
  trace_rays(sketch, cell_type_of(sketch.plasma, launch.angle));
  check_limits(sketch, make_timeline(sketch));
}

struct Planned {
  Plan plan;
  GridDesign design;
  double duration = 0;
};

Planned plan_on(Case given, std::size_t cells, Precision precision, Control control) {
  Plan plan;
  plan.spec = std::move(given);
  plan.spec.grid.cells = cells;
  const Case& spec = plan.spec;
  const Band band = band_of(spec.source);
  check_resolution(spec, cells, band.high);
  check_absorber(spec, cells, band.low);
  if (cells > large_grid) check_limits_coarsely(spec);
  plan.plasma = sample(spec.plasma, evenly_spaced(0, spec.grid.length, cells));
  plan.warnings = unit_warnings(spec, plan.plasma);

  const Launch launch = launch_of(spec, plan.plasma);
  plan.angle = launch.angle;
  plan.mode = launch.mode;
  append(plan.warnings, launch.warnings);
  const CellType cell_type = cell_type_of(plan.plasma, plan.angle);
  const bool resonance = trace_rays(plan, cell_type);

  const Timeline timeline = make_timeline(plan);
  plan.launched = launched_band(spec.source, timeline);
  append(plan.warnings, outlook_warnings(plan, timeline));
  check_replays(spec.plasma, timeline.watched);
  check_limits(plan, timeline);
  if (const auto aliasing = find_aliasing(spec, cells, timeline.watched)) {
    if (aliasing->severe) throw InputError(aliasing->key, aliasing->problem);
    plan.warnings.push_back(aliasing->key + ": " + aliasing->problem);
  }
  const auto motion =
      changes(spec.plasma) ? std::optional(probe_motion(plan, timeline.watched)) : std::nullopt;

  const GridDesign design{spec.grid,  band,
                          plan.angle, control == Control::caller ? CellType::full : cell_type,
                          precision,  design_density(plan, motion, control)};
  auto [problem, dt] = discretise(plan.plasma, design);
  plan.problem = std::move(problem);
  plan.max_density = design.max_density.value_or(std::ranges::max(plan.plasma.density));
  plan.schedule = make_schedule(plan, timeline, motion, dt);

  // A plasma that changes may bring a layer within reach, or into the band.
  const bool may_change = motion || control == Control::caller;
  if (cell_type != CellType::o && (resonance || may_change)) {
    const double margin = may_change ? 1.2 : 1.05;
    const std::int64_t interval =
        filter_interval(plan.problem, dt, {band.low / margin, band.high * margin});
    // The false echo takes 200 intervals or more, and a run that ends well before it needs no
    // filter.
    if (may_change || plan.schedule.most_steps > 150 * interval)
      plan.problem.filter_interval = interval;
  }
  return {std::move(plan), design, timeline.watched};
}

/// An odd number of cells that resolves the wave and any turbulence well.
std::size_t trial_cells(const Case& spec) {
  const double highest = band_of(spec.source).high;
  std::size_t cells =
      std::clamp<std::size_t>(cells_for(spec.grid, highest, 64), 2000, limits::cells / 2);
  while (cells < limits::cells / 32 && find_aliasing(spec, cells, spec.duration.value_or(0)))
    cells *= 2;
  return cells | 1;
}

}  // namespace

Plan make_plan(Case spec, Precision precision, Control control) {
  if (!spec.grid.cells) {
    // The search on such a grid takes minutes, and the warning would come only after it.
    const double highest = band_of(spec.source).high;
    if (cells_for(spec.grid, highest, 64) > large_grid && doubtful_scale(spec)) {
      refuse_grid(spec, "grid.cells",
                  fmt::format("give a number in place of \"auto\", at least {}",
                              cells_for(spec.grid, highest, fewest_cells_per_wavelength)));
    }
    const Planned trial = plan_on(spec, trial_cells(spec), precision, control);
    std::size_t cells = choose_cells(trial.plan, trial.design);
    while (cells < trial.plan.cells() && find_aliasing(spec, cells, trial.duration))
      cells += cells / 4;
    spec.grid.cells = cells;
  }
  const std::size_t cells = *spec.grid.cells;
  return plan_on(std::move(spec), cells, precision, control).plan;
}

}  // namespace yeecho
