#include "solver/optics/fluctuation_rates.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numbers>

#include "solver/core/errors.hpp"
#include "solver/plasma/density_sampler.hpp"

namespace yeecho {
namespace {

/// The moments at which the rates are measured. Each costs three samplings and four rays.
constexpr int rate_probes = 32;
/// More moments, at which only the peak is measured. Turbulence is alike at all times and needs
/// none, but any other term may hide a brief peak.
constexpr int peak_probes = 160;
/// The phase is a difference of two rays, so they take twice the nodes of a preview's.
constexpr std::size_t ray_nodes = 2048;
/// The highest density allowed for is the highest seen times this,
constexpr double density_margin = 1.1;
/// plus this many standard deviations of the turbulence, plus the spread of the peaks seen.
constexpr double turbulence_sigmas = 5;
/// The phase jumps where a cutoff moves from one hump to another, so the rates above this quantile
/// do not count.
constexpr double rate_quantile = 7.0 / 8;

void check_replays(const Plasma& plasma, double duration) {
  constexpr double rounding = 1e-6;  // Times may have been saved in single precision.
  for (std::size_t index = 0; index < plasma.fluctuations.size(); ++index) {
    const auto* replay = std::get_if<Replay>(&plasma.fluctuations[index]);
    if (replay == nullptr || !changes(*replay)) continue;
    const std::vector<double>& time = replay->frames->time;
    const std::string key = fmt::format("plasma.fluctuations.{}.time_s", index);
    const double start = replay->start_time;
    const double slack = rounding * duration + std::min(1e-7 * std::abs(start), duration / 100);
    if (time.front() > start + slack) {
      throw InputError(
          key, fmt::format("the file starts at {0:.9g} s, and the run at {1:.9g}; set "
                           "start_time_s to {0:.9g} or later, so that the file covers the run",
                           time.front(), start));
    }
    if (time.back() >= start + duration - slack) continue;
    throw InputError(
        key,
        fmt::format("the file runs from {:.9g} to {:.9g} s, and the run from {:.9g} to {:.9g} s; "
                    "set a shorter duration_s{}, or give a file that covers the run",
                    time.front(), time.back(), start, start + duration,
                    start > time.front() ? " or an earlier start_time_s" : ""));
  }
}

/// The largest change of the geometrical-optics phase between two densities.
double phase_change(const Experiment& experiment, const Preview& preview,
                    const std::vector<double>& from, const std::vector<double>& to) {
  const std::size_t stride = preview.plasma.x.size() / ray_nodes + 1;
  PlasmaSamples plasma = preview.plasma;
  plasma.density = from;
  const RayTracer before(plasma, experiment.far_end, stride, experiment.source.direction);
  plasma.density = to;
  const RayTracer after(plasma, experiment.far_end, stride, experiment.source.direction);
  const Mode mode = preview.polarization.mode;
  double largest = 0;
  for (const double frequency : {preview.rays.front().frequency, preview.rays.back().frequency}) {
    largest = std::max(largest, std::abs(after.trace(mode, frequency).phase -
                                         before.trace(mode, frequency).phase));
  }
  return largest;
}

/// Whether the density changed on one node alone. A jump does that at any speed.
bool jump_crosses(std::size_t node, const std::vector<double>& from,
                  const std::vector<double>& to) {
  constexpr double alone = 10;
  const auto change = [&](std::size_t i) {
    return i < from.size() ? std::abs(to[i] - from[i]) : 0;
  };
  return change(node) > alone * (change(node - 1) + change(node + 1));
}

/// The highest rms that all turbulence of one scale has together: dn/n, or dn in m^-3.
double turbulence_level(const Plasma& plasma, Scale scale, const std::vector<double>& x) {
  double rms = 0;
  for (const Fluctuation& term : plasma.fluctuations) {
    const auto* turbulence = std::get_if<Turbulence>(&term);
    if (turbulence != nullptr && turbulence->scale == scale)
      rms = std::hypot(rms, std::ranges::max(sample(turbulence->rms, x)));
  }
  return rms;
}

}  // namespace

FluctuationRates probe_fluctuations(const Experiment& experiment, const Preview& preview,
                                    double duration, double latest) {
  const Plasma& plasma = experiment.plasma;
  check_replays(plasma, duration);
  const std::vector<double>& x = preview.plasma.x;
  DensitySampler sampler(plasma, x);
  // About a time step, which no plasma that can be run outpaces; irrational, so as to fit no
  // period. In a long record it is longer, or the rounding of the time would pass for a change.
  const double moment = std::numbers::sqrt2 * std::max(x[1] / speed_of_light, 1e-10 * duration);
  std::vector<double> peaks{std::ranges::max(preview.plasma.density)};
  std::vector<double> phase_rates{0};
  double slope = 0;
  double curvature = 0;
  double speed = 0;
  for (const double time : probe_times(duration, rate_probes)) {
    const auto first = sampler.if_finite(time);
    const auto second = sampler.if_finite(time + moment);
    const auto third = sampler.if_finite(time + 2 * moment);
    if (!first || !second || !third) break;
    for (std::size_t i = 0; i < first->size(); ++i) {
      if (jump_crosses(i, *first, *third)) continue;
      const double rounding = 1e-13 * (*second)[i] + 1e-15 * peaks.front();
      slope += std::abs((*second)[i] - (*first)[i]);
      curvature += std::max(std::abs((*third)[i] - 2 * (*second)[i] + (*first)[i]) - rounding, 0.0);
    }
    peaks.push_back(std::ranges::max(*first));
    if (const auto& shift = plasma.displacement)
      speed = std::max(speed, std::abs(shift->value(time + moment) - shift->value(time)) / moment);
    phase_rates.push_back(phase_change(experiment, preview, *first, *third) / (2 * moment));
  }

  const auto is_turbulence = [](const Fluctuation& term) {
    return std::holds_alternative<Turbulence>(term);
  };
  if (!plasma.max_density &&
      (plasma.displacement || !std::ranges::all_of(plasma.fluctuations, is_turbulence))) {
    std::vector<double> times = probe_times(duration, peak_probes);
    if (latest > duration)
      std::ranges::copy(evenly_spaced(duration, latest, rate_probes), std::back_inserter(times));
    for (const double time : times) {
      if (const auto density = sampler.if_finite(time)) peaks.push_back(std::ranges::max(*density));
    }
  }

  double event_phase_rate = 0;
  for (const double time : brief_events(experiment, duration)) {
    const auto first = sampler.if_finite(time);
    const auto third = sampler.if_finite(time + 2 * moment);
    if (!first || !third) continue;
    peaks.push_back(std::ranges::max(*first));
    event_phase_rate = std::max(event_phase_rate,
                                phase_change(experiment, preview, *first, *third) / (2 * moment));
  }

  std::ranges::sort(phase_rates);
  const double usual_phase_rate = phase_rates[static_cast<std::size_t>(
      static_cast<double>(phase_rates.size()) * rate_quantile)];
  const auto [least, most] = std::ranges::minmax(peaks);
  const double relative = turbulence_sigmas * turbulence_level(plasma, Scale::relative, x);
  const double absolute = turbulence_sigmas * turbulence_level(plasma, Scale::absolute, x);
  return {most * (density_margin + relative) + absolute + (most - least),
          slope > 0 ? curvature / (slope * moment) : 0,
          std::max(usual_phase_rate, event_phase_rate),
          4 * pi * experiment.band().high * speed / speed_of_light};
}

}  // namespace yeecho
