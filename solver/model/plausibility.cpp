#include "solver/model/plausibility.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "solver/model/constants.hpp"
#include "solver/model/errors.hpp"
#include "solver/model/fluctuation_units.hpp"
#include "solver/model/launch.hpp"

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
  const double frequency = band_of(spec.source).low;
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

void check_table(const char* key, const Profile& profile, double length, Warnings& warnings) {
  const auto* table = std::get_if<Table>(&profile);
  if (table == nullptr) return;
  if (const auto problem = far_past_grid("table", table->x().back(), length))
    warnings.push_back(fmt::format("plasma.{}: {}", key, *problem));
}

void check_lengths(const Case& spec, Warnings& warnings) {
  if (const auto doubt = doubtful_scale(spec)) warnings.push_back(*doubt);
  if (spec.antenna && spec.antenna->r >= 30) {
    warnings.push_back(fmt::format("antenna.r_m: {:g} m is larger than any machine; {}",
                                   spec.antenna->r, if_not_metres(spec.antenna->r)));
  }
  const Plasma& plasma = spec.plasma;
  const double length = spec.grid.length;
  check_table("density_m3", plasma.density, length, warnings);
  check_table("temperature_eV", plasma.temperature, length, warnings);
  check_table("collision_rate_per_s", plasma.collision_rate, length, warnings);
  check_table("magnetic_field_T.x", plasma.magnetic_field[0], length, warnings);
  check_table("magnetic_field_T.y", plasma.magnetic_field[1], length, warnings);
  check_table("magnetic_field_T.z", plasma.magnetic_field[2], length, warnings);
}

}  // namespace

std::string if_not_metres(double length) {
  return fmt::format("if it is in cm, write {:g}, and if in mm, {:g}", length / 100, length / 1000);
}

std::optional<std::string> far_past_grid(const char* what, double last, double length) {
  if (last < std::max(15.0, 10 * length)) return std::nullopt;
  return fmt::format("the {} runs to x = {:g} m, and the grid only to {:g} m; {}", what, last,
                     length, if_not_metres(last));
}

std::optional<std::string> doubtful_scale(const Case& spec) {
  const double length = spec.grid.length;
  const Band band = band_of(spec.source);
  const char* key =
      std::holds_alternative<Comb>(spec.source.signal) ? "source.frequency_hz" : "source.band_hz";
  if (band.high > 1e13) {
    return fmt::format("{}: {:g} Hz is infrared light; for {:g} GHz, write {:g}e9", key, band.high,
                       band.high / 1e12, band.high / 1e12);
  }
  if (length >= 20 && length * band.low > 200 * speed_of_light) {
    return fmt::format("grid.length_m: {:g} m is wider than any fusion plasma; {}", length,
                       if_not_metres(length));
  }
  if (band.low < 1e9 && length * band.low < speed_of_light) {
    return fmt::format("{}: a wave of {:g} Hz is longer than the grid; for {:g} GHz, write {:g}e9",
                       key, band.low, band.low / 1e6, band.low / 1e6);
  }
  return std::nullopt;
}

std::vector<std::string> unit_warnings(const Case& spec, const PlasmaSamples& plasma) {
  // First, since a term in the wrong unit spoils the density that the other checks see.
  Warnings warnings = fluctuation_warnings(spec);
  const double density = peak(plasma.density);
  check_density(spec, density, warnings);
  check_temperature(peak(plasma.temperature), density, warnings);
  check_field(plasma, warnings);
  check_lengths(spec, warnings);
  return warnings;
}

}  // namespace yeecho
