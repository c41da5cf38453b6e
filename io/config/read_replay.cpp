#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

#include "io/config/range.hpp"
#include "io/config/sections.hpp"
#include "io/limits.hpp"
#include "solver/core/errors.hpp"
#include "solver/core/names.hpp"

namespace yeecho::config {
namespace {

/// Nothing is `found` by a reader that only stands in for the file.
void check_digest(const Node& recorded, const std::string& path, const std::string& found) {
  if (!recorded.given() || found.empty() || same_name(recorded.text(), found)) return;
  recorded.fail(
      fmt::format("{} is not the file that was recorded: its SHA-256 is {}; restore the "
                  "file, or remove this key to replay it as it is",
                  path, found));
}

/// The time of the first of the last frames that are all 0, unless the values fade before them.
/// HDF5 keeps no record of what was written in a dataset without chunks.
std::optional<double> blank_from(const Frames& frames) {
  constexpr double faded = 1e-3;
  constexpr std::size_t most_compared = 16;
  if (frames.peak(frames.time.size() - 1) > 0) return std::nullopt;
  std::vector<std::size_t> places(frames.time.size());
  std::iota(places.begin(), places.end(), 0);
  const std::size_t filled = *std::ranges::partition_point(
      places, [&](std::size_t index) { return frames.peak(index) > 0; });
  double peak = 0;
  for (std::size_t index = 0; index < filled; index += filled / most_compared + 1)
    peak = std::max(peak, frames.peak(index));
  if (filled == 0 || frames.peak(filled - 1) < faded * peak) return std::nullopt;
  return frames.time[filled];
}

/// A dataset's name, a range, or a name with a scale and an offset.
ReplayAxis read_replay_axis(const Node& term, const char* key) {
  const Node node = term[key];
  if (!node.given()) return {};
  if (node.is_text()) return {key, node.text()};
  if (!node.is_object() && !node.is_list())
    node.fail_type(
        R"(the name of a dataset, or a range such as {"from": 0, "to": 0.1, "count": 64})");
  const auto is_name = [](const std::string& member) { return same_name(member, "name"); };
  if (node.is_list() || std::ranges::none_of(node.member_names(), is_name))
    return {.key = key, .positions = read_values(node, limits::replay_positions)};
  node.expect_keys({"name", "scale", "offset"});
  return {.key = key,
          .dataset = node["name"].text(),
          .scale = node["scale"].given() ? std::optional(node["scale"].number()) : std::nullopt,
          .offset = node["offset"].otherwise("0").number()};
}

/// An axis in space, which is given from the antenna or in the machine.
ReplayAxis read_place_axis(const Node& term, const char* own, const char* in_machine,
                           const Surroundings& surroundings) {
  if (!term[in_machine].given()) return read_replay_axis(term, own);
  if (term[own].given()) {
    term.fail(fmt::format(R"(has both "{}" and "{}"; keep the one that the file's positions are)",
                          own, in_machine));
  }
  if (!surroundings.antenna)
    term[in_machine].fail("a place in the machine needs the antenna's; give antenna.r_m");
  return read_replay_axis(term, in_machine);
}

std::vector<std::string> read_order(const Node& node, const std::array<ReplayAxis, 3>& axes) {
  if (!node.given()) return {};
  std::vector<std::string_view> keys;
  for (const ReplayAxis& axis : axes) {
    if (!axis.key.empty()) keys.emplace_back(axis.key);
  }
  std::vector<std::string> order;
  for (std::size_t k = 0; node.is_list() && k < node.size(); ++k)
    order.emplace_back(node.element(k).word(keys));
  if (!std::ranges::is_permutation(order, keys))
    node.fail_type(
        fmt::format(R"(a list of "{}", in the order of the dataset)", fmt::join(keys, R"(", ")")));
  return order;
}

ReplayRequest read_request(const Node& term, const Surroundings& surroundings) {
  const auto [values, scale] = read_scale(term, "the name of a dataset");
  ReplayRequest request{
      .path = term["path"].required("an HDF5 or netCDF-4 file").text(),
      .axes = {read_replay_axis(term, "time_s"), read_place_axis(term, "x_m", "r_m", surroundings),
               read_place_axis(term, "y_m", "z_m", surroundings)},
      .values_dataset = values.text(),
      .scale = scale,
      .has_factor = term["scale"].otherwise("1").number() != 1,
      .is_periodic = term["periodic"].given() && term["periodic"].boolean(),
      .antenna = surroundings.antenna.value_or(Antenna{})};
  if (request.axes[1].key.empty())
    std::ignore = term["x_m"].required(
        R"(the name of the dataset of positions, or "r_m" in its place for major radii)");
  if (request.is_periodic && request.axes[2].key.empty())
    term["periodic"].fail("applies to a second axis in space; give y_m or z_m, or remove it");
  request.order = read_order(term["axes"], request.axes);
  return request;
}

void check_radii(const Node& radii, const std::vector<double>& x,
                 const Surroundings& surroundings) {
  if (!radii.given() || (x.back() > 0 && x.front() < surroundings.grid_length)) return;
  const Antenna& antenna = surroundings.antenna.value();
  radii.fail(
      fmt::format("the file runs from R = {:g} to {:g} m, wholly off the grid, which runs from "
                  "{:g} to {:g} m; check antenna.r_m, antenna.side and the unit",
                  antenna.major_radius(x.front()), antenna.major_radius(x.back()), antenna.r,
                  antenna.major_radius(surroundings.grid_length)));
}

void warn_of_times(const Node& term, const Replay& replay, std::optional<double> blank) {
  const Frames& frames = *replay.frames;
  if (frames.time.size() > 1 && frames.time.front() > replay.start_time) {
    term["time_s"].warn(
        "late_replay",
        fmt::format(
            "the file starts at t = {:g} s and the run at {:g}; its first frame is used until then",
            frames.time.front(), replay.start_time));
  }
  if (blank) {
    term["path"].warn("blank_frames",
                      fmt::format("from t = {:g} s on, the frames are suddenly all 0; if their "
                                  "writer was stopped, end the run before then",
                                  *blank));
  }
}

}  // namespace

Replay read_replay(const Node& term, const Surroundings& surroundings) {
  term.allow_only({"type", "path", "x_m", "r_m", "y_m", "z_m", "time_s", "axes", "periodic",
                   "relative", "absolute_m3", "start_time_s", "scale", "sha256"},
                  "a fluctuation of type \"file\"");
  const ReplayRequest request = read_request(term, surroundings);
  ReplayFile file;
  std::optional<double> blank;
  try {
    file = surroundings.files->replay(request);
    blank = blank_from(*file.frames);
  } catch (const Error& error) {
    term.fail(error.what());
  }

  const std::string path = request.path.string();
  check_digest(term["sha256"], path, file.sha256);
  if (const Node& digests = surroundings.digests; digests.given()) {
    const std::vector<std::string> paths = digests.member_names();
    if (std::ranges::find(paths, path) != paths.end()) {
      check_digest(digests[path], path, file.sha256);
    }
  }
  term["sha256"].set_text(file.sha256);

  check_radii(term["r_m"], file.frames->x, surroundings);
  check_on_grid(term["x_m"], "file", file.frames->x, surroundings.grid_length);
  const Replay replay{file.frames, request.scale, term["start_time_s"].otherwise("0").number(),
                      term["scale"].number()};
  warn_of_times(term, replay, blank);
  return replay;
}

}  // namespace yeecho::config
