#include "solver/fdtd2d/plan/plan.hpp"

#include <fmt/format.h>

#include "solver/fdtd2d/plan/backscattering.hpp"
#include "solver/fdtd2d/plan/coverage.hpp"
#include "solver/optics/beam_ray.hpp"
#include "solver/optics/fluctuation_rates.hpp"
#include "solver/plasma/turbulence_field.hpp"
#include "solver/signal/iq_receiver.hpp"
#include "solver/signal/sampling.hpp"

namespace yeecho::fdtd2d {
namespace {

constexpr std::size_t line_nodes = 4093;
constexpr std::size_t most_central_rays = 9;
/// A user's cells in a wavelength. With fewer, the stencils' error is above any useful tolerance.
constexpr double fewest_given_cells = 4;
/// They would take a GPU hours, and their answers a gigabyte.
constexpr double most_moments_in_all = 2e6;
/// A time segment has about this many questions, or more if there would be too many segments.
constexpr std::size_t segment_questions = 16;
constexpr std::size_t most_automatic_segments = 1024;
/// The nodes of /wave in a wavelength. Without it, /plasma_map has no more than so many on an axis.
constexpr double map_nodes = 6;
constexpr double most_plain_map_nodes = 512;
/// An echo that is scattered beyond the turning point is later than the ray's.
constexpr double beat_margin = 1.5;

void check_model(const Experiment& experiment, const Numerics& numerics) {
  const Source& source = experiment.source;
  if (!source.waist)
    throw InputError(
        "source.waist_m",
        R"(is missing; in two dimensions the wave is a beam, so give its 1/e field radius, such as 0.02, or use "solver": "frequency" for a plane wave)");
  require_one_mode(experiment);
  if (experiment.far_end == FarEnd::vacuum)
    throw InputError(
        "grid.far_end",
        R"(cannot be "vacuum" in two dimensions; use "absorber", and let the density fall to 0 before grid.length_m)");
  if (const auto& cells = numerics.cells_per_wavelength; cells && !(*cells >= fewest_given_cells))
    throw InputError(
        "grid.cells_per_wavelength",
        fmt::format(R"(is {:g}; use at least {:g}, or "auto")", *cells, fewest_given_cells));
}

/// Gives the plan the central rays' delays, and the warnings of those rays.
void trace_central_rays(Plan& plan) {
  const Experiment& experiment = plan.experiment;
  std::vector<double> frequencies = experiment.waveform().typical_frequencies(most_central_rays);
  std::vector<Ray> rays;
  std::vector<double> delays;
  for (const double frequency : frequencies) {
    const PlaneRay ray = plan.survey->central_ray(experiment.source.beam(), frequency);
    rays.push_back({frequency, ray.end});
    delays.push_back(ray.delay);
  }
  plan.longest_delay = std::ranges::max(delays);
  frequencies.push_back(2 * frequencies.back());  // A table needs two rows.
  delays.push_back(delays.back());
  plan.delays = {"", frequencies, delays, Interpolation::linear};

  const auto warn = [&](RayEnd end, WarningCode code, const char* what) {
    const std::string where =
        frequencies_where(rays, [end](const Ray& ray) { return ray.end == end; });
    if (!where.empty())
      plan.warnings.push_back({code, experiment.waveform().band_key(),
                               fmt::format("at {} the axis of the {}-mode beam {}", where,
                                           name_of(plan.mode()), what)});
  };
  warn(RayEnd::none, "no_cutoff",
       "never turns back, so little returns; check its direction, the density and grid.length_m");
  warn(RayEnd::wall, "wall_echo", "meets no cutoff; that echo is the wall's");
  warn(RayEnd::resonance, "resonance", "meets a resonance before any cutoff, and is absorbed");
  const PlasmaSamples& line = plan.preview.plasma;
  if (const LocalPlasma densest =
          line.local(std::ranges::max_element(line.density) - line.density.begin());
      densest.wc_along_squared() > densest.wc_across_squared())
    plan.warnings.push_back(
        {"no_such_mode", "plasma.magnetic_field_T",
         R"(is mostly along x, but this solver turns all of it onto z; for a wave along the field, use "solver": "frequency")"});
  if (plan.mode() == Mode::x && !plan.survey->has_field())
    plan.warnings.push_back(
        {"no_such_mode", "source.polarization",
         "without a magnetic field there is no X mode; set plasma.magnetic_field_T"});
}

/// The Doppler shift of the eddies that scatter a beam back.
double doppler_shift(const Plan& plan, double depth) {
  double shift = 0;
  for (const Fluctuation& term : plan.experiment.plasma.fluctuations) {
    const auto* turbulence = std::get_if<Turbulence>(&term);
    if (turbulence == nullptr || !turbulence->poloidal) continue;
    const double finest = highest_poloidal_wavenumber(*turbulence);
    for (const double frequency : {plan.band.low, plan.band.high})
      shift = std::max(shift, fastest_flow(*turbulence, depth) *
                                  std::min(plan.survey->doppler_wavenumber(frequency), finest) /
                                  (2 * pi));
  }
  return shift;
}

void choose_sampling(Plan& plan) {
  const Experiment& experiment = plan.experiment;
  const Waveform& waveform = experiment.waveform();
  const bool is_pulse = waveform.pulse() != nullptr;
  const double end =
      is_pulse ? longest_wait(experiment, plan.longest_delay) : experiment.end_time().value();
  if (changes(experiment.plasma)) {
    // All seeds of an ensemble then have the same samples.
    Experiment any_seed = experiment;
    any_seed.plasma = stand_in_for(experiment.plasma);
    // What no wave reaches may move as fast as it likes.
    any_seed.length =
        std::min(experiment.length, plan.survey->box(plan.band, plan.numerics.tolerance, 0).back);
    any_seed.source.aligned_at = std::min(any_seed.source.aligned_at, any_seed.length);
    any_seed.plasma.max_density = HUGE_VAL;  // This saves the search for it.
    plan.shift = std::max(
        probe_fluctuations(any_seed, preview(any_seed, line_nodes), experiment.last_start() + end)
            .shift(),
        doppler_shift(plan, any_seed.length));
  }
  if (is_pulse) return;
  const double beat = std::abs(waveform.tones().front().rate) * plan.longest_delay;
  const Sampling sampling =
      receiver_sampling(experiment, plan.delays.values(), plan.shift,
                        std::max(plan.numerics.chosen.least_sample_rate,
                                 (beat_margin * beat + plan.shift) / IqReceiver::passband),
                        AutomaticRate::thrifty);
  plan.sample_rate = sampling.rate;
  plan.samples = count_samples(experiment, sampling.rate, end);
  plan.warnings = plan.warnings + sampling.warnings;
  const auto moments = static_cast<double>(plan.samples * waveform.tones().size() *
                                           experiment.distinct_starts().size());
  if ((changes(experiment.plasma) || !waveform.is_steady()) && moments > most_moments_in_all) {
    throw InputError(
        "output.sample_rate_hz",
        fmt::format(
            "{:g} Hz gives {:.3g} samples, each of which is a solve, and the limit is {:g}; "
            "lower it, or shorten the record",
            plan.sample_rate, moments, most_moments_in_all));
  }
}

PlasmaMap map_of(const Plan& plan, const Experiment& mean) {
  const Experiment& experiment = plan.experiment;
  const Box box = plan.survey->box(experiment.band(), plan.numerics.tolerance, 0);
  const double height = experiment.height.value_or(2 * std::max(-box.lowest_y, box.highest_y));
  const auto nodes = [&](double length) {
    const double wanted =
        std::ceil(map_nodes * length * experiment.band().high / speed_of_light) + 1;
    return static_cast<std::size_t>(
        experiment.output.wave ? wanted : std::min(wanted, most_plain_map_nodes));
  };
  PlasmaMap map{evenly_spaced(0, experiment.length, nodes(experiment.length)),
                evenly_spaced(-height / 2, height / 2, nodes(height) | 1)};
  if (!experiment.output.plasma) return map;
  const Points points(experiment, map.x, map.y);
  PlasmaSamples plasma = sample(experiment.plasma, points.x, points.y);
  for (std::size_t i = 0; i < points.x.size(); ++i) {
    const LocalPlasma local = plasma.local(i);
    const double half_wc = plan.mode() == Mode::x ? local.wc_size() / 2 : 0;
    map.cutoff_frequency.push_back((half_wc + std::sqrt(half_wc * half_wc + local.wp_squared)) /
                                   (2 * pi));
  }
  map.density = std::move(plasma.density);
  if (const auto& psi_n = experiment.plasma.psi_n) map.psi_n = sample(*psi_n, points.x, points.y);
  for (const double frequency : experiment.waveform().typical_frequencies(most_central_rays)) {
    const BeamRay ray = trace_beam(mean, experiment.source.beam(), frequency);
    map.ray_frequency.push_back(frequency);
    std::ranges::copy(ray.even_path(0, ray_points), std::back_inserter(map.ray_x));
    std::ranges::copy(ray.even_path(1, ray_points), std::back_inserter(map.ray_y));
  }
  return map;
}

void check_memory(const Plan& plan) {
  double bytes = plan.largest_frame().bytes;
  if (const Experiment& experiment = plan.experiment; experiment.output.wave) {
    const Box& box = plan.largest_frame().box;
    const double height = box.highest_y - box.lowest_y;
    bytes *= 2 * experiment.length / (box.back - box.front) *
             std::max(experiment.height.value_or(0) / height, 1.0);
  }
  if (bytes < host_memory()) return;
  const Grid& grid = plan.largest_frame().grid;
  throw InputError(
      "grid",
      fmt::format(
          "the check of this box has {} by {} cells, and the run needs {:.3g} GB of this machine's "
          "{:.3g}; lower length_m, height_m or cells_per_wavelength, or use a larger machine",
          grid.rows, grid.columns, bytes / 1e9, host_memory() / 1e9));
}

}  // namespace

Plan::Plan(const Experiment& of, const Numerics& given, Precision asked)
    : experiment(of),
      numerics(given),
      precision(asked),
      band(of.band()),
      nodes(given.cells.value_or(default_cells)) {
  check_model(experiment, numerics);
  survey.emplace(experiment);
  const Experiment mean = without_fluctuations(experiment);
  warnings = check_coverage(experiment, mean);
  warnings = warnings + check_backscattering(experiment, mean);
  preview = yeecho::preview(experiment, line_nodes);
  trace_central_rays(*this);
  box = survey->box(band_of_part(*this, 0), numerics.tolerance, 0);
  choose_sampling(*this);
  questions = first_questions(*this);
  for (const Question& question : questions)
    band = {std::min(band.low, question.frequency), std::max(band.high, question.frequency)};
  segments =
      std::clamp<std::size_t>(numerics.time_segments.value_or(std::min(
                                  questions.size() / segment_questions, most_automatic_segments)),
                              1, questions.size());

  settings = first_settings(*this);
  frame = frame_cost(*this, settings);
  other_frame =
      frame_cost(*this, keeps_finer() ? coarser(*this, settings) : finer(*this, settings, 1));
  check_memory(*this);
  if (experiment.output.plasma) plasma = experiment.sample_plasma(nodes);
  map = map_of(*this, mean);
  if (const auto* times = std::get_if<std::vector<double>>(&experiment.output.snapshots);
      times != nullptr && !times->empty())
    warnings.push_back({"unused_key", "output.snapshots",
                        "this solver takes no snapshots; set output.wave to true for its field"});
}

/// An echo that is as late as any then has an error of an eighth of the tolerance.
double Plan::slope_step() const {
  return std::sqrt(std::min(numerics.tolerance, default_tolerance)) / 2 /
         (box.wait + 2 * box.front / speed_of_light);
}

std::size_t Plan::checks() const {
  return std::min(questions.size(), std::clamp<std::size_t>(questions.size() / 128, 6, 16));
}

double Plan::frames() const {
  return static_cast<double>(std::ssize(questions) +
                             std::ranges::count_if(questions, &Question::has_slope));
}

}  // namespace yeecho::fdtd2d
