#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "io/config/sections.hpp"
#include "io/limits.hpp"
#include "solver/core/errors.hpp"
#include "solver/core/names.hpp"

namespace yeecho::config {
namespace {

/// The one of "relative" and "absolute_m3" that is given.
std::pair<Node, Scale> read_scale(const Node& term, const char* what) {
  if (term["relative"].given() == term["absolute_m3"].given()) {
    term.fail(fmt::format(R"(give either "relative" (dn/n) or "absolute_m3" (dn), as {})", what));
  }
  if (term["relative"].given()) return {term["relative"], Scale::relative};
  return {term["absolute_m3"], Scale::absolute};
}

FormulaFluctuation read_formula_term(const Node& term) {
  term.allow_only({"type", "relative", "absolute_m3"}, "a fluctuation of type \"formula\"");
  const auto [node, scale] = read_scale(term, "a formula of x and t");
  return {node.formula(Variables::place_and_t), scale};
}

PowerLaw read_power_law(const Node& term, double correlation_length) {
  const Node index = term["spectral_index"];
  const Node length = term["correlation_length_m"];
  // The default follows a formula, so that it is still right when a parameter changes.
  const Node k_max = term["k_max_per_m"].otherwise(
      length.is_text()
          ? fmt::format("\"30 / ({})\"", length.json().substr(1, length.json().size() - 2))
          : fmt::format("{}", std::min(30 / correlation_length, 1e300)));
  const PowerLaw law{index.number(), k_max.positive()};
  if (law.index < 0) {
    index.fail(
        fmt::format("is {:g}; the power falls as k^-index, so write {:g}", law.index, -law.index));
  }
  const double scales = law.k_max * correlation_length;
  if (scales <= 1 || scales > limits::turbulence_scales) {
    k_max.fail(fmt::format("is {:g}; it must lie above 1/L = {:g} per m, and the limit is {:g}/L",
                           law.k_max, 1 / correlation_length, limits::turbulence_scales));
  }
  return law;
}

std::optional<Poloidal> read_poloidal(const Node& term, const Turbulence& turbulence,
                                      double length) {
  constexpr std::size_t flow_rows = 1025;
  const Node size = term["poloidal_correlation_length_m"];
  const Node flow = term["poloidal_velocity_m_per_s"];
  const Profile velocity = flow.given() ? read_profile(flow, length) : 0.0;
  if (!size.given()) {
    if (flow.given())
      flow.warn("unused_key",
                "has no effect on turbulence that is uniform along the flux surfaces; give "
                "poloidal_correlation_length_m too");
    return std::nullopt;
  }
  if (turbulence.power_law)
    size.fail("applies only to a Gaussian spectrum; remove it, or remove spectral_index");
  const bool is_sheared = !std::holds_alternative<double>(velocity);
  if (is_sheared && turbulence.velocity != 0)
    flow.fail(
        "must be one number if the turbulence also moves across the surfaces; remove "
        "velocity_m_per_s");
  const std::vector<double> x = evenly_spaced(0, length, is_sheared ? flow_rows : 2);
  return Poloidal{size.positive(), {flow.key(), x, sample(velocity, x)}};
}

Turbulence read_turbulence(const Node& term, std::size_t place, double length) {
  term.allow_only({"type", "rms", "rms_m3", "correlation_length_m", "seed", "correlation_time_s",
                   "velocity_m_per_s", "spectral_index", "k_max_per_m",
                   "poloidal_correlation_length_m", "poloidal_velocity_m_per_s"},
                  "turbulence");
  const bool absolute = term["rms_m3"].given();
  if (absolute && term["rms"].given()) {
    term.fail(R"(has both "rms" (dn/n) and "rms_m3" (dn); remove one of them)");
  }
  Turbulence turbulence;
  turbulence.scale = absolute ? Scale::absolute : Scale::relative;
  turbulence.rms = read_profile(
      term[absolute ? "rms_m3" : "rms"].required(
          R"(the rms of dn/n, such as 0.01, or "rms_m3" in its place for the rms of dn)"),
      length);
  turbulence.correlation_length =
      term["correlation_length_m"].required("L of the correlation exp(-d^2/L^2)").positive();
  turbulence.seed = term["seed"]
                        .otherwise(std::to_string(place))
                        .whole(0, std::numeric_limits<std::uint64_t>::max());
  if (const Node time = term["correlation_time_s"]; time.given()) {
    turbulence.correlation_time = time.positive();
  }
  turbulence.velocity = term["velocity_m_per_s"].otherwise("0").number();
  if (term["spectral_index"].given()) {
    turbulence.power_law = read_power_law(term, turbulence.correlation_length);
  } else if (term["k_max_per_m"].given()) {
    term["k_max_per_m"].fail("applies only to a power law; give spectral_index too, or remove it");
  }
  turbulence.poloidal = read_poloidal(term, turbulence, length);
  return turbulence;
}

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
  const std::span values(frames.values);
  const std::size_t width = frames.x.size();
  const auto last =
      std::find_if(values.rbegin(), values.rend(), [](double value) { return value != 0; });
  const std::size_t filled = (values.rend() - last + width - 1) / width;
  if (filled == 0 || filled == frames.time.size()) return std::nullopt;
  const auto peak = [](std::span<const double> part) {
    const auto [least, most] = std::ranges::minmax(part);
    return std::max(-least, most);
  };
  if (peak(values.subspan((filled - 1) * width, width)) < faded * peak(values)) return std::nullopt;
  return frames.time[filled];
}

Replay read_replay(const Node& term, const Surroundings& surroundings) {
  term.allow_only({"type", "path", "x_m", "r_m", "time_s", "relative", "absolute_m3",
                   "start_time_s", "scale", "sha256"},
                  "a fluctuation of type \"file\"");
  const Node path_node = term["path"].required("an HDF5 or netCDF-4 file");
  const std::string& path = path_node.text();
  const auto [values, scale] = read_scale(term, "the name of a dataset");
  const bool by_radius = term["r_m"].given();
  if (by_radius && term["x_m"].given())
    term.fail(R"(has both "x_m" and "r_m"; keep the one that the file's positions are)");
  if (by_radius && !surroundings.antenna)
    term["r_m"].fail(
        "a major radius can be placed only if the antenna's is known; give antenna.r_m");
  const Node positions = term[by_radius ? "r_m" : "x_m"];
  const ReplayRequest request{
      .path = path,
      .x_dataset =
          positions
              .required(
                  R"(the name of the dataset of positions, or "r_m" in its place for major radii)")
              .text(),
      .time_dataset = term["time_s"].required("the name of the dataset of times").text(),
      .values_dataset = values.text(),
      .values_unit = scale == Scale::relative ? "1" : "m-3",
      .antenna = by_radius ? surroundings.antenna : std::nullopt};
  ReplayFile file;
  try {
    file = surroundings.files->replay(request);
  } catch (const InputError& error) {
    term.fail(error.what());
  }

  check_digest(term["sha256"], path, file.sha256);
  if (const Node& digests = surroundings.digests; digests.given()) {
    const std::vector<std::string> paths = digests.member_names();
    if (std::ranges::find(paths, path) != paths.end()) {
      check_digest(digests[path], path, file.sha256);
    }
  }
  term["sha256"].set_text(file.sha256);

  const std::vector<double>& x = file.frames->x;
  if (const auto& antenna = request.antenna;
      antenna && (x.back() <= 0 || x.front() >= surroundings.grid_length)) {
    positions.fail(
        fmt::format("the file runs from R = {:g} to {:g} m, wholly off the grid, which runs from "
                    "{:g} to {:g} m; check antenna.r_m, antenna.side and the unit",
                    antenna->major_radius(x.front()), antenna->major_radius(x.back()), antenna->r,
                    antenna->major_radius(surroundings.grid_length)));
  }
  check_on_grid(positions, "file", x, surroundings.grid_length);
  const Replay replay{file.frames, scale, term["start_time_s"].otherwise("0").number(),
                      term["scale"].otherwise("1").number()};
  if (const std::vector<double>& time = file.frames->time;
      time.size() > 1 && time.front() > replay.start_time) {
    term["time_s"].warn(
        "late_replay",
        fmt::format(
            "the file starts at t = {:g} s and the run at {:g}; its first frame is used until then",
            time.front(), replay.start_time));
  }
  if (const std::optional<double> time = blank_from(*file.frames)) {
    term["path"].warn("blank_frames",
                      fmt::format("from t = {:g} s on, the frames are suddenly all 0; if their "
                                  "writer was stopped, end the run before then",
                                  *time));
  }
  return replay;
}

void warn_of_shared_seed(const Node& term, std::uint64_t seed,
                         const std::vector<Fluctuation>& earlier) {
  for (const Fluctuation& other : earlier) {
    const auto* turbulence = std::get_if<Turbulence>(&other);
    if (turbulence == nullptr || turbulence->seed != seed) continue;
    term["seed"].warn(
        "shared_seed",
        fmt::format("an earlier term has seed {} too, so the two are not independent; use another",
                    seed));
    return;
  }
}

std::vector<Fluctuation> read_fluctuations(const Node& node, const Surroundings& surroundings) {
  if (!node.otherwise("[]").is_list()) node.fail_type(R"(a list, as in [{"type": ...}])");
  if (node.size() > limits::fluctuations) {
    node.fail(fmt::format("has {} terms, and the limit is {}; use turbulence or a file",
                          node.size(), limits::fluctuations));
  }
  std::vector<Fluctuation> terms;
  for (std::size_t i = 0; i < node.size(); ++i) {
    const Node term = node.element(i);
    term.expect_keys({"type",
                      "path",
                      "sha256",
                      "x_m",
                      "r_m",
                      "time_s",
                      "start_time_s",
                      "scale",
                      "relative",
                      "absolute_m3",
                      "rms",
                      "rms_m3",
                      "correlation_length_m",
                      "seed",
                      "correlation_time_s",
                      "velocity_m_per_s",
                      "spectral_index",
                      "k_max_per_m",
                      "poloidal_correlation_length_m",
                      "poloidal_velocity_m_per_s"});
    const std::string_view type = term["type"]
                                      .required(R"("formula", "turbulence" or "file")")
                                      .word({"formula", "turbulence", "file"});
    if (type == "formula") {
      terms.emplace_back(read_formula_term(term));
    } else if (type == "file") {
      terms.emplace_back(read_replay(term, surroundings));
    } else {
      Turbulence turbulence = read_turbulence(term, i, surroundings.grid_length);
      warn_of_shared_seed(term, turbulence.seed, terms);
      terms.emplace_back(std::move(turbulence));
    }
  }
  return terms;
}

}  // namespace

Plasma read_plasma(const Node& node, const Surroundings& surroundings) {
  if (surroundings.digests.given() && !surroundings.digests.is_object()) {
    surroundings.digests.fail_type("an object of paths and their SHA-256");
  }
  node.required(R"(an object such as {"density_m3": "6e19 * x"}, or the path of a JSON file)")
      .expect_keys({"density_m3", "temperature_eV", "magnetic_field_T", "collision_rate_per_s",
                    "displacement_m", "max_density_m3", "fluctuations", "psi_n"});
  const double length = surroundings.grid_length;
  Plasma plasma;
  plasma.depth = length;
  if (node["psi_n"].given()) {
    plasma.psi_n = read_profile(node["psi_n"], length);
    node.scope().psi_n = [psi_n = std::make_shared<const Profile>(*plasma.psi_n)](auto x, auto y) {
      return sample(*psi_n, x, y);
    };
  }
  plasma.density =
      read_profile(node["density_m3"].required("a number, a formula of x or a table"), length);
  plasma.temperature = read_profile(node["temperature_eV"], length);
  plasma.collision_rate = read_profile(node["collision_rate_per_s"], length);

  const Node field = node["magnetic_field_T"];
  field.expect_keys({"x", "y", "z"});
  plasma.magnetic_field = {read_profile(field["x"], length), read_profile(field["y"], length),
                           read_profile(field["z"], length)};

  Formula displacement = node["displacement_m"].otherwise("0").formula(Variables::t);
  if (displacement.uses_time() || node["displacement_m"].number() != 0) {
    plasma.displacement = std::move(displacement);
  }
  if (node["max_density_m3"].given()) plasma.max_density = node["max_density_m3"].positive();
  plasma.fluctuations = read_fluctuations(node["fluctuations"], surroundings);
  return plasma;
}

}  // namespace yeecho::config
