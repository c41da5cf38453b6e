// Comments contain only numbers and this file's own words. File names go in `description`, quoted.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "io/config/quote.hpp"
#include "io/import/import.hpp"
#include "io/import/tabulate.hpp"
#include "solver/interface/solver.hpp"

namespace yeecho::importing {
namespace {

std::string list_text(const std::vector<double>& values, int digits, const std::string& indent) {
  constexpr std::size_t per_line = 6;
  std::string text = "[";
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (i > 0) text += ',';
    text += i % per_line == 0 ? "\n" + indent + "  " : " ";
    // What is left of an exponential tail may be too small for other JSON readers; and no -0.
    text += fmt::format("{:.{}g}", std::abs(values[i]) < 1e-30 ? 0 : values[i], digits);
  }
  return text + "\n" + indent + "]";
}

/// One line for each x.
std::string rows_text(const Map& map, const std::string& indent) {
  std::vector<std::string> rows;
  for (const Table& row : map.rows()) {
    std::vector<double> values = row.values();
    for (double& value : values) value = rounded(value, 1e7);
    rows.push_back(fmt::format("{}  [{}]", indent, fmt::join(values, ",")));
  }
  return fmt::format("[\n{}\n{}]", fmt::join(rows, ",\n"), indent);
}

/// `"key": {...}`, or nothing for a profile that was not given.
void add_profile(std::vector<std::string>& members, std::string_view key, const Profile& profile,
                 const std::string& indent) {
  const std::string inner = indent + "  ";
  std::vector<std::string> lists;
  const auto add = [&](const char* name, const std::string& text) {
    lists.push_back(fmt::format("{}\"{}\": {}", inner, name, text));
  };
  const auto* flux = std::get_if<FluxTable>(&profile);
  if (const Table* table = flux ? &flux->table : std::get_if<Table>(&profile)) {
    add(flux ? "psi_n" : "x_m", list_text(table->x(), 12, inner));
    add("values", list_text(table->values(), 8, inner));
  } else if (const auto* map = std::get_if<Map>(&profile)) {
    add("x_m", list_text(map->x(), 12, inner));
    add("y_m", list_text(map->rows().front().x(), 12, inner));
    add("values", rows_text(*map, inner));
  }
  if (lists.empty()) return;
  members.push_back(
      fmt::format("{0}\"{1}\": {{\n{2}\n{0}}}", indent, key, fmt::join(lists, ",\n")));
}

std::string plasma_text(const Plasma& plasma) {
  std::vector<std::string> members;
  add_profile(members, "density_m3", plasma.density, "    ");
  add_profile(members, "temperature_eV", plasma.temperature, "    ");
  std::vector<std::string> field;
  for (std::size_t i = 0; i < 3; ++i) {
    add_profile(field, std::string_view("xyz").substr(i, 1), plasma.magnetic_field[i], "      ");
  }
  if (!field.empty()) {
    members.push_back(
        fmt::format("    \"magnetic_field_T\": {{\n{}\n    }}", fmt::join(field, ",\n")));
  }
  if (plasma.psi_n) add_profile(members, "psi_n", *plasma.psi_n, "    ");
  return fmt::format("  \"plasma\": {{\n{}\n  }}\n", fmt::join(members, ",\n"));
}

std::string antenna_text(const Antenna& antenna) {
  const bool outboard = antenna.side == Side::outboard;
  return fmt::format(
      "  // R = r_m {} x. The field's (x, y, z) are its components along {}.\n"
      "  \"antenna\": {{\"r_m\": {}, \"z_m\": {}, \"side\": \"{}\"}},\n",
      outboard ? '-' : '+', outboard ? "(-R, Z, phi)" : "(R, Z, -phi)", antenna.r, antenna.z,
      outboard ? "outboard" : "inboard");
}

std::string rules_text(const Cut& cut, double sol_decay) {
  std::string text;
  if (cut.separatrix)
    text += fmt::format("  // The separatrix is at x = {:.4f} m.\n", *cut.separatrix);
  if (cut.measured_from > 0) {
    text += fmt::format(
        "  // Scrape-off layer: the density's rows start at x = {:.4f} m. A distance d outside "
        "its\n"
        "  // outermost row, each of density and temperature is that row's times exp(-d / {:g} "
        "m).\n",
        cut.measured_from, sol_decay);
  }
  if (cut.measured_to < cut.length - 1e-4) {
    text += fmt::format("  // The density is kept constant past x = {:.4f} m.\n", cut.measured_to);
  }
  if (cut.field_known_from > 0) {
    text += fmt::format(
        "  // The equilibrium has no psi before x = {:.4f} m, so the poloidal field "
        "is kept constant there.\n",
        cut.field_known_from);
  }
  return text;
}

std::string source_text(const Source& source, const Request& request) {
  if (!source.waveform)
    return fmt::format(R"(  "source": {{"polarization": "{}", "aligned_at_m": {}}},)"
                       "\n",
                       name_of(request.mode), source.aligned_at);
  std::vector<std::string> frequencies;
  const Band band = source.waveform->band();
  const bool is_pulse = request.frequencies.empty();
  for (const double frequency : is_pulse ? std::vector{band.low, band.high} : request.frequencies)
    frequencies.push_back(fmt::format("{:.15g}e9", frequency / 1e9));
  std::string text = fmt::format(
      R"(  "source": {{"type": "{}", "{}": [{}], "polarization": "{}", "aligned_at_m": {})",
      is_pulse ? "pulse" : "cw", is_pulse ? "band_hz" : "frequency_hz",
      fmt::join(frequencies, ", "), name_of(request.mode), source.aligned_at);
  if (source.waist)
    text += fmt::format(",\n             \"elevation_deg\": {}, \"waist_m\": {}",
                        request.elevation.value_or(0), *source.waist);
  return text + (is_pulse ? "},\n" : "},\n  \"duration_s\": 1e-4,\n");
}

}  // namespace

std::string config_text(const Imported& imported, const Request& request) {
  const Experiment& experiment = imported.experiment;
  std::string text =
      fmt::format("{{\n  \"description\": {},\n", json_string(experiment.description));
  if (request.is_plane)
    text += fmt::format("  \"solver\": \"{}\",\n", solver_of_two_dimensions().name());
  if (experiment.antenna) text += antenna_text(*experiment.antenna);
  text += fmt::format("  \"grid\": {{\"length_m\": {}}},\n", experiment.length);
  text += source_text(experiment.source, request);
  return text + rules_text(imported.cut, request.sight.sol_decay) + plasma_text(experiment.plasma) +
         "}\n";
}

}  // namespace yeecho::importing
