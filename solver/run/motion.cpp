#include "solver/run/motion.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "solver/model/constants.hpp"
#include "solver/model/density_sampler.hpp"
#include "solver/model/errors.hpp"

namespace yeecho {
namespace {

/// Times that cover a run evenly and keep step with no periodic mode.
std::vector<double> probe_times(double duration, int count) {
  std::vector<double> times;
  times.reserve(count);
  for (int k = 0; k < count; ++k) {
    times.push_back(duration * (k + std::fmod((k + 1) * (k + 1) * std::numbers::phi, 1.0)) / count);
  }
  return times;
}

/// A term that is not finite later on is the run's to report, when it has a result to keep.
std::optional<std::vector<double>> density_if_finite(DensitySampler& sampler, double time) {
  try {
    return sampler.at(time);
  } catch (const RunError&) {
    return std::nullopt;
  }
}

/// The largest change of the geometrical-optics phase between two densities.
double phase_change(const Plan& plan, const std::vector<double>& from,
                    const std::vector<double>& to) {
  const std::size_t stride = plan.plasma.x.size() / 2048 + 1;
  PlasmaSamples plasma = plan.plasma;
  plasma.density = from;
  const Optics before(plasma, plan.spec.grid.far_end, stride);
  plasma.density = to;
  const Optics after(plasma, plan.spec.grid.far_end, stride);
  double largest = 0;
  for (const Ray* ray : {&plan.rays.front(), &plan.rays.back()}) {
    largest = std::max(largest, std::abs(after.trace(plan.mode, ray->frequency).phase -
                                         before.trace(plan.mode, ray->frequency).phase));
  }
  return largest;
}

/// How far cubics through the nodes miss a term between them, relative to its rms.
double roughness(const Case& spec, const Fluctuation& term, std::size_t cells, double duration) {
  constexpr double f = 2 - std::numbers::phi;  // Of a cell: no alias vanishes there.
  constexpr double weights[] = {-f * (f - 1) * (f - 2) / 6, (f + 1) * (f - 1) * (f - 2) / 2,
                                -(f + 1) * f * (f - 2) / 2, (f + 1) * f * (f - 1) / 6};
  const double dx = spec.grid.length / static_cast<double>(cells - 1);
  std::vector<double> x;
  for (std::size_t i = 0; i + 1 < cells; ++i) {
    x.insert(x.end(), {static_cast<double>(i) * dx, (static_cast<double>(i) + f) * dx});
  }
  constexpr double flat = 1e21;  // Above any absolute term, so that none is cut off at zero.
  Plasma alone;
  alone.density = flat;
  alone.fluctuations = {term};
  DensitySampler sampler(alone, x);
  double missed = 0;
  double total = 0;
  std::vector<double> times{0};
  if (changes(alone)) {
    times = probe_times(duration, 24);
    times.push_back(duration);  // A term that grows, or starts late, shows here.
  }
  for (const double time : times) {
    const auto n = density_if_finite(sampler, time);
    for (std::size_t i = 2; n && i + 4 < x.size(); i += 2) {
      double miss = (*n)[i + 1] - flat;
      total += miss * miss + std::pow((*n)[i] - flat, 2);
      for (int k = 0; k < 4; ++k) miss -= weights[k] * ((*n)[i + 2 * std::size_t(k) - 2] - flat);
      missed += 2 * miss * miss;
    }
  }
  const double rounding = static_cast<double>(cells) * std::pow(1e-13 * flat, 2);
  return std::sqrt(missed / (total + rounding));
}

}  // namespace

Motion probe_motion(const Plan& plan, double duration) {
  const Plasma& plasma = plan.spec.plasma;
  DensitySampler sampler(plasma, plan.plasma.x);
  const double moment = std::numbers::sqrt2 * plan.plasma.x[1] / speed_of_light;
  std::vector<double> peaks{*std::ranges::max_element(plan.plasma.density)};
  std::vector<double> phase_rates{0};
  double slope = 0;
  double curvature = 0;
  for (const double time : probe_times(duration, 32)) {
    const auto first = density_if_finite(sampler, time);
    const auto second = density_if_finite(sampler, time + moment);
    const auto third = density_if_finite(sampler, time + 2 * moment);
    if (!first || !second || !third) break;
    for (std::size_t i = 0; i < first->size(); ++i) {
      const double rounding = 1e-13 * (*second)[i];
      slope += std::abs((*second)[i] - (*first)[i]);
      curvature += std::max(std::abs((*third)[i] - 2 * (*second)[i] + (*first)[i]) - rounding, 0.0);
    }
    peaks.push_back(*std::ranges::max_element(*first));
    phase_rates.push_back(phase_change(plan, *first, *third) / (2 * moment));
  }

  // Turbulence is alike at all times. Anything else may hide a brief peak.
  const auto is_turbulence = [](const Fluctuation& term) {
    return std::holds_alternative<Turbulence>(term);
  };
  if (!plasma.max_density &&
      (plasma.displacement || !std::ranges::all_of(plasma.fluctuations, is_turbulence))) {
    for (const double time : probe_times(duration, 160)) {
      if (const auto n = density_if_finite(sampler, time))
        peaks.push_back(*std::ranges::max_element(*n));
    }
  }
  double rms = 0;
  for (const Fluctuation& term : plasma.fluctuations) {
    if (!is_turbulence(term)) continue;
    rms = std::hypot(rms, std::ranges::max(sample(std::get<Turbulence>(term).rms, plan.plasma.x)));
  }

  // The phase jumps where a cutoff hops from one hump to another, so leave out the largest rates.
  std::ranges::sort(phase_rates);
  const auto [least, most] = std::ranges::minmax(peaks);
  return {most * (1.1 + 5 * rms) + (most - least), slope > 0 ? curvature / (slope * moment) : 0,
          phase_rates[phase_rates.size() * 7 / 8]};
}

std::optional<Aliasing> find_aliasing(const Case& spec, std::size_t cells, double duration) {
  std::optional<Aliasing> found;
  for (std::size_t index = 0; index < spec.plasma.fluctuations.size(); ++index) {
    const Fluctuation& term = spec.plasma.fluctuations[index];
    const std::string key = fmt::format("plasma.fluctuations.{}", index);
    if (const auto* turbulence = std::get_if<Turbulence>(&term)) {
      // A Gaussian spectrum has fallen to 1e-4 at 6 / L. Ask for four nodes to that wavelength.
      const double k =
          turbulence->power_law ? turbulence->power_law->k_max : 6 / turbulence->correlation_length;
      const double needed = std::ceil(k * spec.grid.length / (pi / 2)) + 1;
      if (needed <= static_cast<double>(cells)) continue;
      return Aliasing{key,
                      fmt::format("its wavenumbers up to {:.4g} /m are too fine for {} cells; use "
                                  "at least {:.0f}, or {}",
                                  k, cells, needed,
                                  turbulence->power_law ? "a lower k_max_per_m"
                                                        : "a longer correlation_length_m"),
                      true};
    }
    const double missed = roughness(spec, term, cells, duration);
    if (missed <= 0.05) continue;
    found = {key,
             fmt::format("it is too fine for {} cells, which miss {:.0f}% of it; raise grid.cells "
                         "until its shortest "
                         "wavelength spans at least 6",
                         cells, 100 * std::min(missed, 1.0)),
             missed > 0.3};
    if (found->severe) break;
  }
  return found;
}

}  // namespace yeecho
