#include "solver/run/outlook.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "solver/model/constants.hpp"

namespace yeecho {
namespace {

/// The runs of rays for which `holds` is true, in words; empty if there are none.
std::string frequencies_where(const std::vector<Ray>& rays,
                              const std::function<bool(const Ray&)>& holds) {
  std::string text;
  for (auto first = std::ranges::find_if(rays, holds); first != rays.end();) {
    const auto end = std::find_if_not(first, rays.end(), holds);
    text +=
        (text.empty() ? "" : " and ") + in_gigahertz({first->frequency, std::prev(end)->frequency});
    first = std::find_if(end, rays.end(), holds);
  }
  return text;
}

}  // namespace

std::string in_gigahertz(const Band& band) {
  return band.low == band.high
             ? fmt::format("{:.4g} GHz", band.low / 1e9)
             : fmt::format("{:.4g} to {:.4g} GHz", band.low / 1e9, band.high / 1e9);
}

std::vector<std::string> outlook_warnings(const Plan& plan, const Timeline& timeline) {
  const Case& spec = plan.spec;
  const char* key =
      std::holds_alternative<Comb>(spec.source.signal) ? "source.frequency_hz" : "source.band_hz";
  const char* mode = plan.mode == Mode::o ? "O" : "X";
  const std::vector<double>& density = plan.plasma.density;
  const auto ending = [&](Turn turn) {
    return frequencies_where(plan.rays, [turn](const Ray& ray) { return ray.turn == turn; });
  };
  std::vector<std::string> warnings;

  if (const std::string where = ending(Turn::none); !where.empty()) {
    const bool rising = density.back() > 1.001 * density[density.size() * 49 / 50];
    warnings.push_back(fmt::format(
        "{}: no cutoff in {} mode at {}, so little comes back; {}", key, mode, where,
        rising ? fmt::format("the density still rises at x = {:g} m, so the cutoff may lie beyond "
                             "the grid: raise grid.length_m",
                             spec.grid.length)
               : fmt::format("the density peaks at {:.3g} m^-3: `yeecho check` lists the cutoffs",
                             std::ranges::max(density))));
  }
  if (const std::string where = ending(Turn::wall); !where.empty()) {
    warnings.push_back(
        fmt::format("{}: no cutoff in {} mode at {}; that echo is the wall's", key, mode, where));
  }
  if (const std::string where = ending(Turn::resonance); !where.empty()) {
    warnings.push_back(
        fmt::format("{}: at {} the {} mode meets a resonance before any cutoff, and is absorbed",
                    key, where, mode));
  }

  const bool pulse = std::holds_alternative<Pulse>(spec.source.signal);
  const double wait = pulse ? timeline.latest + timeline.start : -timeline.start;
  const std::string late = frequencies_where(
      plan.rays, [&](const Ray& ray) { return ray.turn != Turn::none && ray.delay > wait; });
  if (!late.empty() && pulse && spec.duration) {
    const double longest = std::ranges::max(plan.rays, {}, &Ray::delay).delay;
    warnings.push_back(
        fmt::format("duration_s: the echo at {} is not back when the run ends at {:g} s; it needs "
                    "{:.3g} s, or leave "
                    "duration_s out",
                    late, *spec.duration, longest - timeline.start));
  } else if (!late.empty()) {
    warnings.push_back(fmt::format(
        "{}: the echo at {} is not back within {:.3g} s: its cutoff lies where the profile is flat",
        key, late, wait));
  }

  if (density.front() > 1e-3 * cutoff_density(plan.rays.front().frequency)) {
    warnings.push_back(
        fmt::format("plasma.density_m3: the antenna sits in plasma, {:.3g} m^-3 at x = 0, so the "
                    "jump from vacuum "
                    "there reflects too",
                    density.front()));
  }
  return warnings;
}

}  // namespace yeecho
