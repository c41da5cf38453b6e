#include "solver/fdtd/plan/resolution.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "solver/core/limits.hpp"
#include "solver/plasma/density_sampler.hpp"
#include "solver/plasma/turbulence_field.hpp"

namespace yeecho::fdtd {
namespace {

// Cells to a wavelength in vacuum.

/// With fewer, the receiver's interpolation in time is off by more than 2e-4.
constexpr double fewest_per_wavelength = 8;
/// With this many, the fourth-order error of most cases is under a milliradian.
constexpr double generous_per_wavelength = 64;
/// An absorber is up to 125 wavelengths long, so with more it would dwarf the largest grid.
constexpr double most_per_wavelength = 2e5;

/// Turbulence needs this many nodes to its shortest wavelength.
constexpr double nodes_per_eddy = 4;
/// Other terms are sampled at this many moments, and at the end, where a late one shows.
constexpr int roughness_probes = 24;
/// A grid that misses this fraction of a term gives a warning. A sine has 6 nodes a wavelength
/// then.
constexpr double noticeable_miss = 0.05;
/// A grid that misses this fraction is refused.
constexpr double severe_miss = 0.3;

/// How far cubics through the nodes miss a term between them, relative to its rms.
double roughness(const Fluctuation& term, double length, std::size_t cells, double duration) {
  constexpr double f = 2 - std::numbers::phi;  // Of a cell: no alias vanishes there.
  constexpr double weights[] = {-f * (f - 1) * (f - 2) / 6, (f + 1) * (f - 1) * (f - 2) / 2,
                                -(f + 1) * f * (f - 2) / 2, (f + 1) * f * (f - 1) / 6};
  const double dx = length / static_cast<double>(cells - 1);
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
  std::vector<double> times = probe_times(duration, changes(term) ? roughness_probes : 0);
  times.push_back(duration);
  for (const double time : times) {
    const auto n = sampler.if_finite(time);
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

/// The cells that give the highest frequency this many to a wavelength in vacuum.
std::size_t cells_for(const Experiment& experiment, double cells_per_wavelength) {
  const double cells = std::ceil(cells_per_wavelength * experiment.length * experiment.band().high /
                                 speed_of_light) +
                       1;
  return static_cast<std::size_t>(std::clamp(cells, 2.0, 1e18));
}

}  // namespace

std::size_t fewest_cells(const Experiment& experiment) {
  return cells_for(experiment, fewest_per_wavelength);
}

std::size_t generous_cells(const Experiment& experiment) {
  return cells_for(experiment, generous_per_wavelength);
}

void check_resolution(const Experiment& experiment, std::size_t cells) {
  const Band band = experiment.band();
  const auto per_wavelength = [&](double frequency) {
    return static_cast<double>(cells - 1) * speed_of_light / (frequency * experiment.length);
  };
  const std::size_t needed = fewest_cells(experiment);
  if (needed > limits::cells) {
    throw ResolutionError(
        "grid.length_m",
        fmt::format("{:g} m needs {} cells at {:g} GHz, and the limit is {}; lengths are in metres",
                    experiment.length, needed, band.high / 1e9, limits::cells));
  }
  if (cells < needed) {
    throw ResolutionError(
        "grid.cells",
        fmt::format("{} cells give {:.2g} per wavelength at {:.4g} GHz; use at least {}{}", cells,
                    per_wavelength(band.high), band.high / 1e9, needed,
                    generous_cells(experiment) > large_grid ? "" : ", or \"auto\""));
  }
  if (per_wavelength(band.low) > most_per_wavelength) {
    throw ResolutionError("grid.cells",
                          fmt::format("{} cells on {:g} m give {:.3g} per wavelength at {:.4g} "
                                      "GHz, and the limit is {:g}; use fewer, or \"auto\"",
                                      cells, experiment.length, per_wavelength(band.low),
                                      band.low / 1e9, most_per_wavelength));
  }
}

std::optional<Aliasing> find_aliasing(const Experiment& experiment, std::size_t cells,
                                      double duration) {
  std::optional<Aliasing> found;
  for (std::size_t index = 0; index < experiment.plasma.fluctuations.size(); ++index) {
    const Fluctuation& term = experiment.plasma.fluctuations[index];
    const std::string key = fmt::format("plasma.fluctuations.{}", index);
    if (const auto* turbulence = std::get_if<Turbulence>(&term)) {
      const auto& law = turbulence->power_law;
      const double k = highest_wavenumber(*turbulence);
      const double needed = std::ceil(k * experiment.length / (2 * pi / nodes_per_eddy)) + 1;
      if (needed <= static_cast<double>(cells)) continue;
      return Aliasing{{"fine_fluctuation", key,
                       fmt::format("its wavenumbers up to {:.4g} /m are too fine for {} cells; use "
                                   "at least {:.0f}, or {}",
                                   k, cells, needed,
                                   law ? "a lower k_max_per_m" : "a longer correlation_length_m")},
                      true};
    }
    const double missed = roughness(term, experiment.length, cells, duration);
    if (missed <= noticeable_miss) continue;
    found = {{"fine_fluctuation", key,
              fmt::format("it is too fine for {} cells, which miss {:.0f}% of it; raise grid.cells "
                          "until its shortest wavelength spans at least 6",
                          cells, 100 * std::min(missed, 1.0))},
             missed > severe_miss};
    if (found->severe) break;
  }
  return found;
}

}  // namespace yeecho::fdtd
