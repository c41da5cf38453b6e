#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "io/config/sections.hpp"
#include "io/limits.hpp"
#include "solver/core/errors.hpp"

namespace yeecho::config {
namespace {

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
  constexpr std::size_t flow_rows = 4097;
  constexpr double steepest_tilt = 80;
  const Node size = term["poloidal_correlation_length_m"];
  const Node flow = term["poloidal_velocity_m_per_s"];
  const Node peak = term["poloidal_wavenumber_per_m"];
  const Node tilt = term["eddy_tilt_deg"];
  const Profile velocity = flow.given() ? read_profile(flow, length) : 0.0;
  if (!size.given()) {
    for (const Node& key : {flow, peak, tilt}) {
      if (key.given())
        key.warn("unused_key",
                 "has no effect on turbulence that is uniform along the flux surfaces; give "
                 "poloidal_correlation_length_m too");
    }
    return std::nullopt;
  }
  const double degrees = tilt.given() ? tilt.number() : 0;
  if (std::abs(degrees) > steepest_tilt)
    tilt.fail(
        fmt::format("is {0:g}; give the angle from the radial direction, from -{1:g} to {1:g}",
                    degrees, steepest_tilt));
  const double wavenumber = peak.given() ? peak.number() : 0;
  if (wavenumber < 0)
    peak.fail(
        fmt::format("is {:g}, but the spectrum peaks at both signs; write {:g}, and give the "
                    "direction with poloidal_velocity_m_per_s",
                    wavenumber, -wavenumber));
  const bool is_sheared = !std::holds_alternative<double>(velocity);
  if (is_sheared && turbulence.velocity != 0)
    flow.fail(
        "must be one number if the turbulence also moves across the surfaces; remove "
        "velocity_m_per_s");
  const std::vector<double> x = evenly_spaced(0, length, is_sheared ? flow_rows : 2);
  return Poloidal{size.positive(),
                  {flow.key(), x, sample(velocity, x)},
                  wavenumber,
                  std::tan(degrees * pi / 180)};
}

Turbulence read_turbulence(const Node& term, std::size_t place, double length) {
  term.allow_only(
      {"type", "rms", "rms_m3", "correlation_length_m", "seed", "correlation_time_s",
       "velocity_m_per_s", "spectral_index", "k_max_per_m", "poloidal_correlation_length_m",
       "poloidal_velocity_m_per_s", "poloidal_wavenumber_per_m", "eddy_tilt_deg"},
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
                      "y_m",
                      "z_m",
                      "axes",
                      "periodic",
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
                      "poloidal_velocity_m_per_s",
                      "poloidal_wavenumber_per_m",
                      "eddy_tilt_deg"});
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

std::pair<Node, Scale> read_scale(const Node& term, const char* what) {
  if (term["relative"].given() == term["absolute_m3"].given()) {
    term.fail(fmt::format(R"(give either "relative" (dn/n) or "absolute_m3" (dn), as {})", what));
  }
  if (term["relative"].given()) return {term["relative"], Scale::relative};
  return {term["absolute_m3"], Scale::absolute};
}

Plasma read_plasma(const Node& node, const Surroundings& surroundings) {
  if (surroundings.digests.given() && !surroundings.digests.is_object()) {
    surroundings.digests.fail_type("an object of paths and their SHA-256");
  }
  const bool needs_density = !surroundings.rules.may_lack_parts;
  (needs_density
       ? node.required(
             R"(an object such as {"density_m3": "6e19 * x"}, or the path of a JSON file)")
       : node)
      .expect_keys({"density_m3", "temperature_eV", "magnetic_field_T", "collision_rate_per_s",
                    "displacement_m", "max_density_m3", "fluctuations", "psi_n", "electrons"});
  const double length = surroundings.grid_length;
  Plasma plasma;
  plasma.depth = length;
  if (node["psi_n"].given()) {
    plasma.psi_n = read_profile(node["psi_n"], length);
    node.scope().psi_n = [psi_n = std::make_shared<const Profile>(*plasma.psi_n)](auto x, auto y) {
      return sample(*psi_n, x, y);
    };
  }
  const Node density = node["density_m3"];
  plasma.density = read_profile(
      needs_density ? density.required("a number, a formula of x or a table") : density, length);
  plasma.temperature = read_profile(node["temperature_eV"], length);
  const std::string_view model =
      node["electrons"]
          .otherwise(fmt::format("\"{}\"", name_of(surroundings.rules.electrons)))
          .word({"relativistic", "mazzucato"});
  if (model == "mazzucato") plasma.electrons.model = ElectronModel::mazzucato;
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
