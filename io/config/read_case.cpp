#include <fmt/format.h>

#include "io/config/sections.hpp"
#include "io/limits.hpp"
#include "solver/core/names.hpp"

namespace yeecho::config {
namespace {

void read_extent(const Node& node, Experiment& experiment) {
  experiment.length = node["length_m"].otherwise(fmt::format("{}", experiment.length)).positive();
  const std::string_view end =
      node["far_end"].otherwise("\"absorber\"").word({"absorber", "wall", "vacuum"});
  experiment.far_end = end == "wall"     ? FarEnd::wall
                       : end == "vacuum" ? FarEnd::vacuum
                                         : FarEnd::absorber;
}

fdtd::Options read_grid_options(const Node& node, Solver solver) {
  const fdtd::Options usual;
  fdtd::Options grid;

  const Node cells = node["cells"].otherwise(std::to_string(*usual.cells));
  grid.cells = std::nullopt;
  if (!cells.is_word("auto")) grid.cells = cells.whole(2, limits::cells, "\"auto\"");

  const Node tolerance = node["phase_tolerance_rad"];
  grid.phase_tolerance = tolerance.otherwise(fmt::format("{}", usual.phase_tolerance)).positive();
  if (solver == Solver::fdtd && grid.cells && grid.phase_tolerance != usual.phase_tolerance) {
    tolerance.warn("unused_key",
                   "has no effect on the grid, as the number of cells is given, and only sets the "
                   "error that is tolerated; set grid.cells to \"auto\"");
  }

  const double order = node["order"].otherwise(std::to_string(usual.order)).number();
  if (order != 2 && order != 4) node["order"].fail(fmt::format("is {}; use 4 or 2", order));
  grid.order = static_cast<int>(order);
  return grid;
}

std::optional<std::size_t> read_time_segments(const Node& node, Solver solver,
                                              const Experiment& experiment) {
  if (node.otherwise("\"auto\"").is_word("auto")) return std::nullopt;
  const std::size_t count = node.whole(1, limits::time_segments, "\"auto\"");
  if (count > 1 && (solver != Solver::fdtd || experiment.waveform().pulse() != nullptr)) {
    node.warn(
        "unused_key",
        R"(has no effect, as only the FDTD solver's "cw" and "fmcw" runs are cut in time; remove it)");
  }
  return count;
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

std::vector<WarningCode> read_ignored_warnings(const Node& list) {
  if (!list.is_list()) list.fail_type(R"(a list of codes, such as ["no_cutoff"])");
  std::vector<WarningCode> codes;
  for (std::size_t i = 0; i < list.size(); ++i) {
    const Node word = list.element(i);
    const std::optional<WarningCode> code = WarningCode::find(lower_case(word.text()));
    if (!code) {
      word.fail(fmt::format("{} is not the code of a warning; {}", in_quotes(word.text()),
                            suggestion(word.text(), warning_codes)));
    }
    if (word.is_word("failed") || word.is_word("stopped") || word.is_word("verified_error")) {
      word.fail(
          fmt::format("{} cannot be ignored, because it means that the result is wrong or "
                      "incomplete; remove it",
                      in_quotes(code->name())));
    }
    word.set_text(code->name());
    codes.push_back(*code);
  }
  return codes;
}

}  // namespace

Config read_case(const Node& root, const Files& files, Defaults defaults) {
  root.expect_keys({"description", "parameters", "solver", "antenna", "grid", "plasma", "source",
                    "duration_s", "time_segments", "output", "instrument", "ignore_warnings",
                    "sha256", "sweep"});
  read_parameters(root["parameters"]);
  Experiment experiment;
  if (root["description"].given()) experiment.description = root["description"].text();
  const bool stepped = root["solver"].otherwise("\"fdtd\"").word({"fdtd", "frequency"}) == "fdtd";
  const Solver solver = stepped ? Solver::fdtd : Solver::frequency;
  experiment.antenna = read_antenna(root["antenna"]);
  const Node grid = root["grid"];
  grid.expect_keys({"length_m", "cells", "phase_tolerance_rad", "far_end", "order"});
  read_extent(grid, experiment);
  fdtd::Options options = read_grid_options(grid, solver);
  experiment.plasma =
      read_plasma(root["plasma"], {experiment.length, experiment.antenna, &files, root["sha256"]});
  read_source_and_output(root, defaults, experiment);
  experiment.instrument = read_instrument(root["instrument"], experiment.waveform());
  options.time_segments = read_time_segments(root["time_segments"], solver, experiment);
  Config config{std::move(experiment), options, {options.cells, options.phase_tolerance}, solver};
  config.ignored_warnings = read_ignored_warnings(root["ignore_warnings"].otherwise("[]"));
  return config;
}

}  // namespace yeecho::config
