// input.gacode is a series of blocks on one grid: a heading such as "# ne | 10^19/m^3", then rows
// of an index and a value. Its rho is toroidal flux, so psi_n comes from polflux.
// rho, rmin and rmaj only serve to check that.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "io/import/profiles.hpp"
#include "io/import/units.hpp"
#include "io/limits.hpp"
#include "solver/plasma/table.hpp"

namespace yeecho::importing {
namespace {

struct Block {
  std::string name;
  std::string_view unit;
  Lines heading;
};

/// The block that starts at this line, if it is one that matters here.
std::optional<Block> to_block(const Lines& lines) {
  const std::string_view line = trimmed(lines.line());
  if (!line.starts_with('#')) return std::nullopt;
  const std::size_t bar = std::min(line.find('|'), line.size());
  std::string name = lower_case(trimmed(line.substr(1, bar - 1)));
  constexpr auto used =
      std::to_array<std::string_view>({"nexp", "polflux", "ne", "te", "rho", "rmin", "rmaj"});
  if (std::ranges::find(used, name) == used.end()) return std::nullopt;
  return Block{std::move(name), trimmed(line.substr(std::min(bar + 1, line.size()))), lines};
}

/// Calls use(value, line) for each row of a block.
template <class Use>
void for_each_row(const Block& block, Use use) {
  Lines lines = block.heading;
  for (std::size_t row = 1; lines.next() && !trimmed(lines.line()).starts_with('#'); ++row) {
    if (row > limits::table_rows) {
      throw lines.error(fmt::format("more rows than the limit of {}; thin them", row - 1));
    }
    std::string_view rest = lines.line();
    if (const std::string_view index = take_word(rest); to_count(index) != row) {
      throw lines.error(fmt::format("row {} of {} should start with that number, not with {}", row,
                                    block.name, in_quotes(index)));
    }
    use(number_at(lines, take_word(rest), block.name), lines);
  }
}

std::vector<double> values_of(const Block& block) {
  std::vector<double> values;
  for_each_row(block, [&](double value, const Lines&) { values.push_back(value); });
  return values;
}

/// The poloidal flux from the axis, normalised to its own last point.
std::vector<double> normalised_flux(const Block& polflux) {
  const std::vector<double> flux = values_of(polflux);
  if (flux.size() < 2 || flux.back() == flux.front()) {
    throw polflux.heading.error("polflux is empty or constant, so there is no psi_n to use");
  }
  Curve checked;
  for_each_row(polflux, [&](double value, const Lines& line) {
    add_row(checked, (value - flux.front()) / (flux.back() - flux.front()), 0, Sign::any, line);
  });
  return checked.position;
}

/// The values of a block that only serves as a check; none if it is absent or has a fault.
std::vector<double> optional_values(const Block* block, std::size_t rows) {
  try {
    std::vector<double> values = block != nullptr ? values_of(*block) : std::vector<double>();
    if (values.size() == rows) return values;
  } catch (const InputError&) {
    return {};
  }
  return {};
}

/// The separatrix is at rho = 1, which need not be the last row.
void normalise_at_separatrix(std::vector<double>& psi_n, std::vector<double> rho,
                             Warnings& warnings) {
  if (rho.size() < 2 || rho.front() < 0 || std::abs(rho.back() - 1) < 1e-4 ||
      std::ranges::adjacent_find(rho, [](double a, double b) { return !(b - a > 1e-9); }) !=
          rho.end() ||
      rho.back() > 10)
    return;
  const double last = rho.back();
  for (double& value : rho) value *= value;
  const std::size_t n = rho.size() - 1;
  const double edge =
      last > 1 ? Table("rho", rho, psi_n).at(1)
               : std::lerp(psi_n[n - 1], psi_n[n], (1 - rho[n - 1]) / (rho[n] - rho[n - 1]));
  if (!(edge > 0.1)) return;
  for (double& value : psi_n) value /= edge;
  if (last > 1) return;
  warnings.push_back({"short_profile", "",
                      fmt::format("rho ends at {:.4g} and not at 1, so polflux is extrapolated to "
                                  "the separatrix, which puts the last row at psi_n = {:.4f}",
                                  last, psi_n.back())});
}

Curve to_curve(const Block& block, const std::vector<double>& psi_n, Dimension dimension,
               std::string_view unit_of_format) {
  if (const std::size_t rows = values_of(block).size(); rows != psi_n.size()) {
    throw block.heading.error(fmt::format("{} has {} rows but polflux {}; is the file cut short?",
                                          block.name, rows, psi_n.size()));
  }
  const double factor =
      required_unit_factor(dimension, block.unit.empty() ? unit_of_format : block.unit,
                           block.heading.place(), block.name);
  Curve curve;
  for_each_row(block, [&](double value, const Lines& line) {
    add_row(curve, psi_n[curve.values.size()], value * factor, Sign::not_negative, line);
  });
  return curve;
}

}  // namespace

bool is_gacode(const TextFile& file) {
  for (Lines lines(file); lines.next();) {
    // A table's comments may name its columns like this too, but no row 1 follows them.
    const auto block = to_block(lines);
    if (!block) continue;
    if (block->name == "nexp" || block->name == "polflux") return true;
    Lines after = lines;
    if (unit_factor(Dimension::density, block->unit) && after.next()) {
      std::string_view rest = after.line();
      if (take_word(rest) == "1") return true;
    }
  }
  return false;
}

Profiles parse_gacode(const TextFile& file) {
  std::vector<Block> blocks;
  const auto find = [&](const std::string& name) {
    const auto block = std::ranges::find(blocks, name, &Block::name);
    return block == blocks.end() ? nullptr : &*block;
  };
  for (Lines lines(file); lines.next();) {
    auto block = to_block(lines);
    if (!block) continue;
    if (find(block->name) && !block->name.starts_with('r'))
      throw lines.error("a second " + block->name + " block; keep only one");
    blocks.push_back(std::move(*block));
  }

  const Block* polflux = find("polflux");
  if (!polflux) {
    throw InputError(file.name,
                     "this input.gacode has no polflux block, and its rho is toroidal flux, which "
                     "cannot stand in for it");
  }
  std::vector<double> psi_n = normalised_flux(*polflux);
  if (const Block* nexp = find("nexp")) {
    Lines count = nexp->heading;
    if (count.next() && to_count(trimmed(count.line())) != psi_n.size()) {
      throw count.error(fmt::format("nexp is {} but polflux has {} rows; is the file cut short?",
                                    in_quotes(count.line()), psi_n.size()));
    }
  }

  Profiles profiles;
  profiles.format = "input.gacode";
  normalise_at_separatrix(psi_n, optional_values(find("rho"), psi_n.size()), profiles.warnings);
  const std::vector<double> minor = optional_values(find("rmin"), psi_n.size());
  if (std::vector<double> radius = optional_values(find("rmaj"), minor.size()); !radius.empty()) {
    std::ranges::transform(radius, minor, radius.begin(), std::plus());
    profiles.own_radius = {psi_n, std::move(radius)};
  }
  if (const Block* ne = find("ne")) {
    profiles.density = to_curve(*ne, psi_n, Dimension::density, "10^19/m^3");
  }
  if (const Block* te = find("te")) {
    profiles.temperature = to_curve(*te, psi_n, Dimension::temperature, "keV");
  }
  check_complete(profiles, file);
  return profiles;
}

}  // namespace yeecho::importing
