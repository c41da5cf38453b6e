#include <fmt/format.h>

#include "app/analyze/case_analysis.hpp"
#include "solver/analysis/doppler.hpp"
#include "solver/optics/plane_rays.hpp"

namespace yeecho {
namespace {

struct DopplerChannel {
  BeamRay ray;
  Resolution resolution;
  DopplerPeak peak = {};
  Flow flow = {};
  bool is_tilted = false;  ///< Enough for a shift to tell the flow.
};

double mean_power(std::span<const Complex> signal) {
  double sum = 0;
  for (const Complex& value : signal) sum += norm(value);
  return sum / static_cast<double>(signal.size());
}

void warn_of_gaps(const std::vector<DopplerChannel>& channels, bool has_phase, bool moves,
                  CaseReport& report) {
  std::string unturned, upright, unseen;
  for (const DopplerChannel& one : channels) {
    if (one.ray.end == RayEnd::cutoff && !(moves && std::isnan(one.flow.velocity))) continue;
    std::string& list = one.ray.end != RayEnd::cutoff ? unturned
                        : has_phase && !one.is_tilted ? upright
                                                      : unseen;
    list += (list.empty() ? "" : ", ") + format_si(one.ray.frequency, "Hz");
  }
  if (!unturned.empty())
    report.warnings.push_back({"no_cutoff", "/doppler",
                               fmt::format("the beam never turns at {}, so there is no k_perp and "
                                           "no flow; `yeecho cutoffs` shows where it does",
                                           unturned)});
  if (!upright.empty())
    report.warnings.push_back(
        {"no_doppler_peak", "/doppler",
         fmt::format("at {} the beam meets the flux surfaces too squarely to tell the flow from "
                     "the mirror reflection, or the eddies are too large for its k_perp; tilt it "
                     "further from their normal, widen it, or shorten the poloidal length. "
                     "`yeecho cutoffs` shows k_perp",
                     upright)});
  if (unseen.empty()) return;
  report.warnings.push_back(
      {"no_doppler_peak", "/doppler",
       has_phase
           ? fmt::format(
                 "at {} no single peak stands out from the mirror reflection or the noise; raise "
                 "duration_s, the tilt or the signal over the noise, and check that the turbulence "
                 "has one flow, and that output.sample_rate_hz is over twice its shift",
                 unseen)
           : "a single detector cannot tell a shift up from a shift down; give the "
             "instrument I and Q"});
}

void add_variables(const std::vector<DopplerChannel>& channels, const Experiment& experiment,
                   CaseReport& report) {
  const auto add = [&](const char* name, const char* units, const char* long_name,
                       const auto& value_of) {
    std::vector<double> values(channels.size());
    std::ranges::transform(channels, values.begin(), value_of);
    report.add(std::string("/doppler/") + name, {"channel"}, units, long_name, values);
    return values;
  };
  using One = const DopplerChannel&;
  Findings& findings = report.findings;
  const auto turning = [](One one, double place) {
    return one.ray.end == RayEnd::cutoff ? place : NAN;
  };
  report.variables.push_back(index_scale("/doppler/channel", "receiver channel", channels.size()));
  add("launched_frequency", "Hz", "launched frequency", [](One one) { return one.ray.frequency; });
  findings.doppler_shift.add(
      add("shift", "Hz", "Doppler shift", [](One one) { return one.peak.shift; }));
  add("shift_error", "Hz", "standard deviation of the shift",
      [](One one) { return one.peak.shift_error; });
  add("width", "Hz", "rms width of the Doppler peak", [](One one) { return one.peak.width; });
  add("power", "1", "power of the Doppler peak", [](One one) { return one.peak.power; });
  findings.k_perp.add(add("k_perp", "m-1", "wavenumber that scatters",
                          [](One one) { return std::abs(one.ray.k_perp); }));
  add("k_perp_width", "m-1", "rms range of that wavenumber",
      [](One one) { return one.resolution.k_perp; });
  findings.velocity.add(add("velocity", "m s-1", "flow along the flux surface",
                            [](One one) { return one.flow.velocity; }));
  findings.velocity_error.add(
      add("velocity_error", "m s-1", "error of the flow", [](One one) { return one.flow.error; }));
  add("x", "m", "x where the beam turns", [&](One one) { return turning(one, one.ray.x); });
  add("y", "m", "y where the beam turns", [&](One one) { return turning(one, one.ray.y); });
  add("radial_width", "m", "rms width of the layer that scatters",
      [](One one) { return one.resolution.radial; });
  if (const auto& antenna = experiment.antenna) {
    add("R", "m", "major radius where the beam turns",
        [&](One one) { return turning(one, antenna->major_radius(one.ray.x)); });
    add("Z", "m", "height where the beam turns",
        [&](One one) { return turning(one, antenna->z + one.ray.y); });
  }
  if (const auto& psi_n = experiment.plasma.psi_n) {
    add("psi_n", "1", "normalised poloidal flux where the beam turns", [&](One one) {
      return one.ray.end == RayEnd::cutoff
                 ? sample(*psi_n, {&one.ray.x, 1}, {&one.ray.y, 1}).front()
                 : NAN;
    });
  }
}

/// The rays, and the config's own flow to compare with.
void add_surroundings(const std::vector<BeamRay>& rays, std::vector<double> surfaces,
                      const Plasma& plasma, CaseReport& report) {
  report.variables.push_back(index_scale("/doppler/point", "point of a ray", ray_points));
  for (const std::size_t coordinate : {0, 1}) {
    std::vector<double> all;
    for (const BeamRay& ray : rays)
      std::ranges::copy(ray.even_path(coordinate, ray_points), std::back_inserter(all));
    report.add(coordinate == 0 ? "/doppler/ray_x" : "/doppler/ray_y", {"channel", "point"}, "m",
               "axis of the beam", all);
  }
  report.add("/doppler/x_surface", {"channel"}, "m", "x at which that flux surface crosses y = 0",
             surfaces);
  const Turbulence* turbulence = flowing_turbulence(plasma);
  if (turbulence == nullptr) return;
  for (double& place : surfaces)
    place = std::isnan(place) ? NAN : turbulence->poloidal->velocity.at(place);
  report.add("/doppler/velocity_true", {"channel"}, "m s-1", "the config's flow on that surface",
             surfaces);
}

/// The plasma without fluctuations around the rays, for figures.
void add_map(const std::vector<BeamRay>& rays, const Experiment& mean, CaseReport& report) {
  constexpr std::size_t nodes = 129;
  double lowest = HUGE_VAL;
  double highest = -HUGE_VAL;
  for (const BeamRay& ray : rays) {
    for (const auto& [x, y] : ray.path) {
      lowest = std::min(lowest, y);
      highest = std::max(highest, y);
    }
  }
  const double margin = std::max(mean.source.waist.value(), (mean.length - highest + lowest) / 2);
  std::vector<double> y = evenly_spaced(lowest - margin, highest + margin, nodes);
  const std::vector<double> x = evenly_spaced(0, mean.length, nodes);
  const Points points(mean, x, y);
  report.add_axis("/plasma_map/x", "m", "distance from the antenna", x);
  report.add_axis("/plasma_map/y", "m", "distance from the line of sight", y);
  report.add("/plasma_map/density", {"x", "y"}, "m-3", "electron density without fluctuations",
             sample(mean.plasma.density, points.x, points.y));
  if (const auto& psi_n = mean.plasma.psi_n)
    report.add("/plasma_map/psi_n", {"x", "y"}, "1", "normalised poloidal flux",
               sample(*psi_n, points.x, points.y));
  if (!mean.antenna) return;
  report.add_radius("/plasma_map/R", "x", "major radius", x, mean.antenna);
  for (double& place : y) place += mean.antenna->z;
  report.add("/plasma_map/Z", {"y"}, "m", "height in the machine", y);
}

std::string describe_channel(const DopplerChannel& one, const Experiment& experiment) {
  const auto& [ray, resolution, peak, flow, is_tilted] = one;
  std::string text = format_si(ray.frequency, "Hz");
  if (ray.end != RayEnd::cutoff) return text + " never turns";
  const auto& psi_n = experiment.plasma.psi_n;
  text += psi_n
              ? fmt::format(" at psi_n = {:.3f}", sample(*psi_n, {&ray.x, 1}, {&ray.y, 1}).front())
              : fmt::format(" at x = {:.4f} m", ray.x);
  text += fmt::format(": k_perp {:.0f} ± {:.0f} per m", std::abs(ray.k_perp), resolution.k_perp);
  if (!std::isnan(peak.shift))
    text += fmt::format(", shift {:.1f} ± {:.1f} kHz", peak.shift / 1e3, peak.shift_error / 1e3);
  if (!std::isnan(flow.velocity))
    text += fmt::format(", flow {:.0f} ± {:.0f} m/s", flow.velocity, flow.error);
  return std::isnan(peak.power) ? text : text + fmt::format(", power {:.2g}", peak.power);
}

}  // namespace

void add_doppler(const Reception& reception, bool has_phase, StoredCases& cases, std::size_t index,
                 CaseReport& report) {
  const Experiment mean = cases.background(index);
  const Plasma plasma = cases.config().at(index, WithText::no).experiment.plasma;
  std::vector<BeamRay> rays;
  std::vector<DopplerChannel> channels;
  bool is_tilted = mean.source.direction.is_tilted();
  for (const Channel& channel : reception.channels) {
    const BeamRay& ray =
        rays.emplace_back(trace_beam(mean, mean.source.beam(), channel.frequency.front()));
    channels.push_back({ray, resolution_of(mean, ray)});
    is_tilted = is_tilted || std::abs(ray.k_perp) > channels.back().resolution.k_perp;
  }
  if (!is_tilted) return;

  const bool moves = changes(plasma);
  std::vector<Flow> flows;
  std::vector<double> widths;
  for (std::size_t k = 0; k < channels.size(); ++k) {
    auto& [ray, resolution, peak, flow, tells_flow] = channels[k];
    const std::vector<Complex>& signal = reception.channels[k].co;
    if (!moves) peak.power = mean_power(signal);
    if (moves && has_phase)
      peak = doppler_peak(signal, sample_rate_of(reception), mirror_power(ray, resolution));
    flows.push_back(flow_of(peak, ray, resolution, plasma));
    tells_flow = can_tell_flow(ray, resolution, plasma);
    widths.push_back(resolution.radial);
  }
  const std::vector<double> surfaces = surfaces_of(rays, plasma);
  allow_for_shear(flows, surfaces, widths, plasma);
  for (std::size_t k = 0; k < channels.size(); ++k) {
    channels[k].flow = flows[k];
    if (!cases.config().is_sweep())
      report.findings.doppler_lines.push_back(describe_channel(channels[k], mean));
  }
  add_variables(channels, mean, report);
  add_surroundings(rays, surfaces, plasma, report);
  if (!cases.config().is_sweep()) add_map(rays, mean, report);
  warn_of_gaps(channels, has_phase, moves, report);
}

}  // namespace yeecho
