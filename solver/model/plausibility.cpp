#include "solver/model/plausibility.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "solver/model/constants.hpp"
#include "solver/model/errors.hpp"

namespace yeecho {
namespace {

using Warnings = std::vector<std::string>;

/// Below this wp²/w², a metre of plasma shifts a microwave's phase by under a tenth of a radian.
constexpr double nearly_vacuum = 1e-4;
constexpr double fusion_density = 1e18;

double peak(const std::vector<double>& values) {
  double largest = 0;
  for (const double value : values) largest = std::max(largest, std::abs(value));
  return largest;
}

double lowest_frequency(const Source& source) {
  if (const auto* pulse = std::get_if<Pulse>(&source.signal)) return pulse->low;
  if (const auto* chirp = std::get_if<Chirp>(&source.signal)) {
    return std::min(chirp->first, chirp->last);
  }
  return std::ranges::min(std::get<Comb>(source.signal).frequencies);
}

void check_density(const Case& spec, double density, Warnings& warnings) {
  const std::string key = "plasma.density_m3";
  if (density == 0) {
    if (std::holds_alternative<double>(spec.plasma.density)) return;
    warnings.push_back(fmt::format(
        "{}: is zero on the whole grid, from x = 0 to {:g} m; x is the distance from the antenna "
        "in metres, not the major radius, cm or mm",
        key, spec.grid.length));
    return;
  }
  const double frequency = lowest_frequency(spec.source);
  const double cutoff = cutoff_density(frequency);
  if (density > 1e30) {
    throw InputError(key, fmt::format("peaks at {:.3g} m^-3, denser than any solid; was it scaled "
                                      "to m^-3 twice?",
                                      density));
  }
  if (density >= nearly_vacuum * cutoff) return;
  const std::string found = fmt::format(
      "peaks at {:.3g} m^-3, which is vacuum to a wave of {:.4g} GHz (its cutoff is {:.3g} m^-3)",
      density, frequency / 1e9, cutoff);
  // A formula's far tail can be this small too, but then the plasma is off the grid.
  if (density < 1e4 && !changes(spec.plasma)) {
    throw InputError(key, fmt::format("{}; if it is in units of 1e19 m^-3, write {:.3g}; else "
                                      "check that the plasma lies between x = 0 and {:g} m, or "
                                      "write 0 for vacuum",
                                      found, density * 1e19, spec.grid.length));
  }
  warnings.push_back(
      density >= 1e8
          ? fmt::format("{}: {}; if it is in cm^-3, write {:.3g}", key, found, density * 1e6)
          : fmt::format("{}: {}; check its unit, and that the plasma lies on the grid", key,
                        found));
}

void check_temperature(double temperature, double density, Warnings& warnings) {
  const std::string key = "plasma.temperature_eV";
  if (temperature == 0) return;
  if (temperature < 1e-9) {
    warnings.push_back(fmt::format("{}: peaks at {:.3g} eV; if it is in joules, write {:.3g}", key,
                                   temperature, temperature / elementary_charge));
  } else if (temperature <= 40 && density >= fusion_density) {
    warnings.push_back(fmt::format(
        "{}: peaks at {:.3g} eV, too cold to have an effect; if it is in keV, write {:g}", key,
        temperature, temperature * 1e3));
  } else if (temperature > 1e5) {
    constexpr double kelvin_per_ev = 11604.5;
    warnings.push_back(fmt::format(
        "{}: peaks at {:.3g} eV, beyond the weakly relativistic mass; if it is in kelvin, write "
        "{:.3g}",
        key, temperature, temperature / kelvin_per_ev));
  }
}

void check_field(const PlasmaSamples& plasma, Warnings& warnings) {
  double field = 0;
  for (const auto& component : plasma.magnetic_field) field = std::max(field, peak(component));
  if (field <= 30) return;
  const std::string problem =
      fmt::format("reaches {:g} T, more than any fusion magnet; if it is in gauss, write {:g}",
                  field, field / 1e4);
  if (field >= 1000) throw InputError("plasma.magnetic_field_T", problem);
  warnings.push_back("plasma.magnetic_field_T: " + problem);
}

std::string if_not_metres(double length) {
  return fmt::format("if it is in cm, write {:g}, and if in mm, {:g}", length / 100, length / 1000);
}

void check_lengths(const Case& spec, Warnings& warnings) {
  const double length = spec.grid.length;
  if (length >= 20 && length * lowest_frequency(spec.source) > 200 * speed_of_light) {
    warnings.push_back(fmt::format("grid.length_m: {:g} m is wider than any fusion plasma; {}",
                                   length, if_not_metres(length)));
  }
  if (spec.antenna && spec.antenna->r >= 30) {
    warnings.push_back(fmt::format("antenna.r_m: {:g} m is larger than any machine; {}",
                                   spec.antenna->r, if_not_metres(spec.antenna->r)));
  }
  const auto* table = std::get_if<Table>(&spec.plasma.density);
  if (table != nullptr && table->x().back() >= std::max(15.0, 10 * length)) {
    warnings.push_back(fmt::format(
        "plasma.density_m3: the table runs to x = {:g} m, and the grid only to {:g} m; {}",
        table->x().back(), length, if_not_metres(table->x().back())));
  }
}

void check_turbulence(const Case& spec, Warnings& warnings) {
  for (std::size_t i = 0; i < spec.plasma.fluctuations.size(); ++i) {
    const auto* turbulence = std::get_if<Turbulence>(&spec.plasma.fluctuations[i]);
    if (turbulence == nullptr) continue;
    if (const double size = turbulence->correlation_length; size > spec.grid.length / 2) {
      warnings.push_back(fmt::format(
          "plasma.fluctuations.{}.correlation_length_m: {:g} m is more than half the grid; {}", i,
          size, if_not_metres(size)));
    }
    const std::vector<double> x = evenly_spaced(0, spec.grid.length, 257);
    const std::vector<double> levels = sample(turbulence->rms, x);
    if (const auto least = std::ranges::min_element(levels); *least < 0) {
      throw InputError(fmt::format("plasma.fluctuations.{}.rms", i),
                       fmt::format("is {:g} at x = {:g} m; an rms cannot be negative", *least,
                                   x[least - levels.begin()]));
    }
    const double rms = peak(levels);
    if (rms >= 1) {
      warnings.push_back(fmt::format(
          "plasma.fluctuations.{}.rms: reaches {:g}, but is dn/n; if it is in percent, write {:g}",
          i, rms, rms / 100));
    }
  }
}

}  // namespace

std::vector<std::string> unit_warnings(const Case& spec, const PlasmaSamples& plasma) {
  Warnings warnings;
  const double density = peak(plasma.density);
  check_density(spec, density, warnings);
  check_temperature(peak(plasma.temperature), density, warnings);
  check_field(plasma, warnings);
  check_lengths(spec, warnings);
  check_turbulence(spec, warnings);
  return warnings;
}

}  // namespace yeecho
