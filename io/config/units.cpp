#include "io/config/units.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "solver/core/errors.hpp"

namespace yeecho {
namespace {

/// Below this wp²/w², a metre of plasma shifts a microwave's phase by under a tenth of a radian.
constexpr double nearly_vacuum = 1e-4;
constexpr double fusion_density = 1e18;
/// A few nodes show the size of a profile, and every case of a sweep is checked.
constexpr std::size_t coarse_nodes = 513;
/// A density that seems to be vacuum may be a thin layer, so it is sampled again on this many.
constexpr std::size_t fine_nodes = 65'537;

double peak(const std::vector<double>& values) {
  double largest = 0;
  for (const double value : values) largest = std::max(largest, std::abs(value));
  return largest;
}

/// The peak with the fluctuations or without them, since strong ones can empty the whole grid.
double fine_peak_density(Experiment experiment) {
  const double whole = peak(experiment.sample_plasma(fine_nodes).density);
  experiment.plasma.fluctuations.clear();
  return std::max(whole, peak(experiment.sample_plasma(fine_nodes).density));
}

Warnings check_density(const Experiment& experiment, double density) {
  const std::string key = "plasma.density_m3";
  const double frequency = experiment.band().low;
  const double cutoff = cutoff_density(frequency);
  const bool constant = std::holds_alternative<double>(experiment.plasma.density);
  if (density < nearly_vacuum * cutoff && !constant) density = fine_peak_density(experiment);
  if (density > 1e30) {
    throw InputError(
        key,
        fmt::format("peaks at {:.3g} m^-3, denser than any solid; was it scaled to m^-3 twice?",
                    density));
  }
  if (density >= nearly_vacuum * cutoff || (density == 0 && constant)) return {};
  if (density == 0) {
    return {{"zero_density", key,
             fmt::format("is zero on the whole grid, from x = 0 to {:g} m; x is the distance from "
                         "the antenna in metres, not the major radius, cm or mm",
                         experiment.length)}};
  }
  const std::string found = fmt::format(
      "peaks at {:.3g} m^-3, which is vacuum to a wave of {:.4g} GHz (its cutoff is {:.3g} m^-3)",
      density, frequency / 1e9, cutoff);
  // A formula's far tail can be this small too, but then the plasma is off the grid.
  if (density < 1e4 && !changes(experiment.plasma)) {
    throw InputError(
        key, fmt::format("{}; if it is in units of 1e19 m^-3, write {:.3g}; else check that the "
                         "plasma lies between x = 0 and {:g} m, or write 0 for vacuum",
                         found, density * 1e19, experiment.length));
  }
  return {doubtful_unit(
      key, density >= 1e8 ? fmt::format("{}; if it is in cm^-3, write {:.3g}", found, density * 1e6)
                          : found + "; check its unit, and that the plasma lies on the grid")};
}

Warnings check_temperature(double temperature, double density) {
  const auto warning = [&](const char* problem, const char* unit, double in_ev) -> Warnings {
    return {doubtful_unit("plasma.temperature_eV",
                          fmt::format("peaks at {:.3g} eV{}; if it is in {}, write {:.4g}",
                                      temperature, problem, unit, in_ev))};
  };
  constexpr double kelvin_per_ev = 11604.5;
  if (temperature == 0) return {};
  if (temperature < 1e-9) return warning("", "joules", temperature / elementary_charge);
  if (temperature <= 40 && density >= fusion_density)
    return warning(", too cold to have an effect", "keV", temperature * 1e3);
  if (temperature <= 1e5) return {};
  return warning(", beyond the range of the hot index", "kelvin", temperature / kelvin_per_ev);
}

Warnings check_field(const PlasmaSamples& plasma) {
  double field = 0;
  for (const auto& component : plasma.magnetic_field) field = std::max(field, peak(component));
  if (field <= 30) return {};
  const std::string problem =
      fmt::format("reaches {:g} T, more than any fusion magnet; if it is in gauss, write {:g}",
                  field, field / 1e4);
  if (field >= 1000) throw InputError("plasma.magnetic_field_T", problem);
  return {doubtful_unit("plasma.magnetic_field_T", problem)};
}

/// A beam of two dimensions that is far wider than its grid is long would take minutes to set up.
Warnings check_beam(const std::string& key, const Beam& beam, const Experiment& experiment) {
  constexpr double widest_antenna = 0.5;
  const double widest = std::max(widest_antenna, 10 * experiment.length);
  const double spread =
      std::abs(beam.focus) * speed_of_light / (pi * experiment.band().low * beam.waist);
  if (const bool is_waist = beam.waist > widest; is_waist || spread > widest) {
    throw InputError(key + (is_waist ? ".waist_m" : ".focus_m"),
                     fmt::format("gives a beam that is {:.3g} m wide, for a grid of {:g} m; {}",
                                 2 * std::hypot(beam.waist, spread), experiment.length,
                                 if_not_metres(is_waist ? beam.waist : beam.focus)));
  }
  if (beam.waist > widest_antenna) {
    return {
        doubtful_unit(key + ".waist_m", fmt::format("{:g} m is wider than any antenna's beam; {}",
                                                    beam.waist, if_not_metres(beam.waist)))};
  }
  if (std::abs(beam.y) < std::max(1.0, 3 * experiment.length)) return {};
  return {doubtful_unit(key + ".y_m", fmt::format("{:g} m is far from the line of sight; {}",
                                                  beam.y, if_not_metres(beam.y)))};
}

Warnings check_lengths(const Experiment& experiment) {
  Warnings warnings;
  if (experiment.source.dimensions == 2 && experiment.source.waist) {
    warnings = check_beam("source", experiment.source.beam(), experiment);
    for (std::size_t k = 0; k < experiment.receivers.size(); ++k)
      warnings = warnings +
                 check_beam(fmt::format("receivers.{}", k), experiment.receivers[k], experiment);
  }
  if (const auto warning = doubtful_scale(experiment)) warnings.push_back(*warning);
  if (const auto& antenna = experiment.antenna; antenna && antenna->r >= 30) {
    warnings.push_back(
        doubtful_unit("antenna.r_m", fmt::format("{:g} m is larger than any machine; {}",
                                                 antenna->r, if_not_metres(antenna->r))));
  }
  const auto check_table = [&](const std::string& key, const Profile& profile) {
    if (const auto* table = std::get_if<Table>(&profile))
      warnings =
          warnings + check_extent("plasma." + key, "table", table->x().back(), experiment.length);
    if (const auto* map = std::get_if<Map>(&profile))
      warnings =
          warnings + check_extent("plasma." + key, "map", map->x().back(), experiment.length);
  };
  const Plasma& plasma = experiment.plasma;
  check_table("density_m3", plasma.density);
  check_table("temperature_eV", plasma.temperature);
  check_table("collision_rate_per_s", plasma.collision_rate);
  check_table("magnetic_field_T.x", plasma.magnetic_field[0]);
  check_table("magnetic_field_T.y", plasma.magnetic_field[1]);
  check_table("magnetic_field_T.z", plasma.magnetic_field[2]);
  return warnings;
}

}  // namespace

std::string if_not_metres(double length) {
  return fmt::format("if it is in cm, write {:g}, and if in mm, {:g}", length / 100, length / 1000);
}

Warnings check_extent(const std::string& key, const char* what, double last, double length) {
  if (last < std::max(15.0, 10 * length)) return {};
  return {
      doubtful_unit(key, fmt::format("the {} runs to x = {:g} m, and the grid only to {:g} m; {}",
                                     what, last, length, if_not_metres(last)))};
}

std::optional<Warning> doubtful_scale(const Experiment& experiment) {
  const double length = experiment.length;
  const Band band = experiment.band();
  const char* key = experiment.waveform().band_key();
  if (band.high > 1e13) {
    return doubtful_unit(
        key, fmt::format("{0:g} Hz is infrared light; for {1:g} GHz, write {1:g}e9", band.high,
                         band.high / 1e12));
  }
  if (length >= 20 && length * band.low > 200 * speed_of_light) {
    return doubtful_unit("grid.length_m", fmt::format("{:g} m is wider than any fusion plasma; {}",
                                                      length, if_not_metres(length)));
  }
  if (band.low < 1e9 && length * band.low < speed_of_light) {
    return doubtful_unit(
        key, fmt::format("a wave of {0:g} Hz is longer than the grid; for {1:g} GHz, write {1:g}e9",
                         band.low, band.low / 1e6));
  }
  return std::nullopt;
}

Warnings unit_warnings(const Experiment& experiment) {
  const PlasmaSamples plasma = experiment.sample_plasma(coarse_nodes);
  // First, since a term in the wrong unit spoils the density that the other checks see.
  Warnings warnings = fluctuation_warnings(experiment);
  const double density = peak(plasma.density);
  warnings = warnings + check_density(experiment, density);
  return warnings + check_temperature(peak(plasma.temperature), density) + check_field(plasma) +
         check_lengths(experiment);
}

}  // namespace yeecho
