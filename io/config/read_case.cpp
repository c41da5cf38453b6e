#include <fmt/format.h>

#include "io/config/sections.hpp"
#include "io/limits.hpp"
#include "solver/core/names.hpp"
#include "solver/experiment/polarization.hpp"

namespace yeecho::config {
namespace {

void read_extent(const Node& node, Experiment& experiment) {
  experiment.length = node["length_m"].otherwise(fmt::format("{}", experiment.length)).positive();
  if (node["height_m"].given()) experiment.height = node["height_m"].positive();
  const std::string_view end =
      node["far_end"].otherwise("\"absorber\"").word({"absorber", "wall", "vacuum"});
  experiment.far_end = end == "wall"     ? FarEnd::wall
                       : end == "vacuum" ? FarEnd::vacuum
                                         : FarEnd::absorber;
}

const Solver* read_solver(const Node& node) {
  std::vector<std::string_view> names;
  for (const Solver* solver : solvers()) names.push_back(solver->name());
  const std::string_view name = node.otherwise(fmt::format("\"{}\"", names.front())).word(names);
  return *std::ranges::find(solvers(), name, &Solver::name);
}

Numerics read_numerics(const Node& grid) {
  Numerics numerics;
  const Node cells = grid["cells"];
  numerics.is_auto = cells.is_word("auto");
  if (cells.given() && !numerics.is_auto)
    numerics.cells = cells.whole(2, limits::cells, "\"auto\"");
  if (const Node fineness = grid["cells_per_wavelength"];
      fineness.given() && !fineness.is_word("auto"))
    numerics.cells_per_wavelength = fineness.number("\"auto\"");
  numerics.tolerance =
      grid["phase_tolerance_rad"].otherwise(fmt::format("{}", numerics.tolerance)).positive();
  const double order = grid["order"].otherwise(std::to_string(numerics.order)).number();
  if (order != 2 && order != 4) grid["order"].fail(fmt::format("is {}; use 4 or 2", order));
  numerics.order = static_cast<int>(order);
  return numerics;
}

void read_time_segments(const Node& node, Config& config) {
  if (node.otherwise("\"auto\"").is_word("auto")) return;
  config.numerics.time_segments = node.whole(1, limits::time_segments, "\"auto\"");
  if (config.numerics.time_segments > 1U &&
      !config.solver->may_cut_in_time({config.experiment, config.numerics}))
    node.warn("unused_key",
              "has no effect, as this solver does not cut this source in time; remove it");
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
    if (std::ranges::count(retired_warning_codes, lower_case(word.text())) > 0) continue;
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

Config read_case(const Node& root, const Files& files, Defaults defaults,
                 const ReadingRules& rules) {
  root.expect_keys({"description", "parameters", "solver", "antenna", "grid", "plasma", "source",
                    "receivers", "duration_s", "time_segments", "output", "instrument",
                    "ignore_warnings", "sha256", "sweep"});
  read_parameters(root["parameters"]);
  Experiment experiment;
  if (root["description"].given()) experiment.description = root["description"].text();
  const Solver* solver = read_solver(root["solver"]);
  experiment.antenna = read_antenna(root["antenna"]);
  const Node grid = root["grid"];
  grid.expect_keys({"length_m", "height_m", "cells", "cells_per_wavelength", "phase_tolerance_rad",
                    "far_end", "order"});
  read_extent(grid, experiment);
  const Numerics numerics = read_numerics(grid);
  experiment.plasma = read_plasma(
      root["plasma"], {experiment.length, experiment.antenna, &files, root["sha256"], rules});
  const bool launches = !rules.may_lack_parts || has_waveform(root["source"]);
  if (launches) {
    read_source_and_output(root, defaults, experiment);
  } else {
    experiment.source = read_antenna_of_source(root["source"], experiment.length);
  }
  experiment.source.dimensions = solver->dimensions();
  if (is_hot(experiment.plasma)) experiment.plasma.electrons.cutoff = cutoff_launched(experiment);
  experiment.instrument = read_instrument(root["instrument"], experiment.waveform());
  Config config{std::move(experiment), numerics, solver};
  config.has_waveform = launches;
  read_time_segments(root["time_segments"], config);
  config.ignored_warnings = read_ignored_warnings(root["ignore_warnings"].otherwise("[]"));
  return config;
}

}  // namespace yeecho::config
