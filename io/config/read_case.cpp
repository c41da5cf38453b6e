#include <fmt/core.h>

#include "io/config/sections.hpp"
#include "solver/model/limits.hpp"

namespace yeecho::config {
namespace {

Grid read_grid(const Node& node) {
  node.expect_keys({"length_m", "cells", "phase_tolerance_rad", "far_end", "order"});
  const Grid usual;
  Grid grid;
  grid.length = node["length_m"].otherwise(fmt::format("{}", usual.length)).positive();

  const Node cells = node["cells"].otherwise(std::to_string(*usual.cells));
  grid.cells = std::nullopt;
  if (!cells.is_word("auto")) grid.cells = cells.whole(2, limits::cells, "\"auto\"");

  const Node tolerance = node["phase_tolerance_rad"];
  grid.phase_tolerance = tolerance.otherwise(fmt::format("{}", usual.phase_tolerance)).positive();
  if (grid.cells && grid.phase_tolerance != usual.phase_tolerance) {
    tolerance.warn("has no effect, as the number of cells is given; set grid.cells to \"auto\"");
  }

  const bool wall = node["far_end"].otherwise("\"absorber\"").word({"absorber", "wall"}) == "wall";
  grid.far_end = wall ? FarEnd::wall : FarEnd::absorber;

  const double order = node["order"].otherwise(std::to_string(usual.order)).number();
  if (order != 2 && order != 4) node["order"].fail(fmt::format("is {}; use 4 or 2", order));
  grid.order = static_cast<int>(order);
  return grid;
}

std::optional<Antenna> read_antenna(const Node& node) {
  if (!node.given()) return std::nullopt;
  node.expect_keys({"r_m", "z_m", "side"});
  if (node.member_names().empty()) return std::nullopt;
  Antenna antenna;
  antenna.r = node["r_m"].required("the major radius of the antenna").number();
  if (antenna.r < 0) node["r_m"].fail(fmt::format("is {:g}; it cannot be negative", antenna.r));
  antenna.z = node["z_m"].otherwise("0").number();
  const std::string_view side =
      node["side"].otherwise("\"outboard\"").word({"outboard", "inboard"});
  antenna.side = side == "inboard" ? Side::inboard : Side::outboard;
  return antenna;
}

}  // namespace

Case read_case(const Node& root, const Files& files, Defaults defaults) {
  root.expect_keys({"description", "parameters", "antenna", "grid", "plasma", "source",
                    "duration_s", "output", "sha256", "sweep"});
  read_parameters(root["parameters"]);
  Case spec;
  if (root["description"].given()) spec.description = root["description"].text();
  spec.antenna = read_antenna(root["antenna"]);
  spec.grid = read_grid(root["grid"]);
  spec.plasma = read_plasma(root["plasma"], {spec.grid.length, &files, root["sha256"]});
  read_instrument(root, defaults, spec);
  return spec;
}

}  // namespace yeecho::config
