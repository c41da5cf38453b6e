#include "app/cli/rays.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "solver/optics/beam_ray.hpp"
#include "solver/optics/hot_path.hpp"
#include "solver/optics/preview.hpp"

namespace yeecho {
namespace {

/// A ray in a slab is one that ends on y = 0.
std::vector<BeamRay> slab_rays(const Preview& seen) {
  std::vector<BeamRay> rays;
  for (const Ray& ray : seen.rays) {
    const auto [cutoff, density] = turning_of(ray, seen.polarization.mode, seen.plasma);
    rays.push_back({.frequency = ray.frequency,
                    .end = ray.end,
                    .x = ray.position,
                    .y = 0,
                    .delay = ray.delay,
                    .density = density,
                    .cutoff = cutoff});
  }
  return rays;
}

/// Corrects the fluid's rays, and gives their losses. Those are NaN where the hot index does not
/// hold.
std::vector<double> add_hot_electrons(const Experiment& experiment, std::vector<BeamRay>& rays) {
  std::vector<double> losses(rays.size());
  if (!is_hot(experiment.plasma)) return losses;
  const HotPath path(experiment, experiment.source.beam());
  for (std::size_t k = 0; k < rays.size(); ++k) {
    const HotRay hot = path.trace(rays[k]);
    losses[k] = hot.is_known && path.is_one_mode() ? loss_of(hot.value) : NAN;
    if (experiment.plasma.electrons.model == ElectronModel::mazzucato || !path.is_one_mode())
      continue;
    const double heading = std::isnan(rays[k].heading) ? pi / 2 : rays[k].heading;
    rays[k].x += hot.cutoff_shift * std::sin(heading);
    if (experiment.source.dimensions == 2) rays[k].y -= hot.cutoff_shift * std::cos(heading);
    rays[k].delay += hot.slope.real();
  }
  return losses;
}

double flux_at(const Experiment& experiment, const BeamRay& ray) {
  const auto& psi_n = experiment.plasma.psi_n;
  return psi_n ? sample(*psi_n, {&ray.x, 1}, {&ray.y, 1}).front() : NAN;
}

std::string describe_ray(const BeamRay& ray, const Experiment& experiment) {
  const bool is_plane = experiment.source.dimensions == 2;
  const std::string frequency = format_si(ray.frequency, "Hz");
  if (ray.end == RayEnd::none)
    return frequency + (is_plane ? " never turns, and leaves the grid"
                                 : " meets no cutoff and leaves the far end");
  std::string place = fmt::format("x = {:.4f} m", ray.x);
  if (is_plane) place += fmt::format(", y = {:.4f} m", ray.y);
  std::vector<std::string> labels;
  if (const auto& antenna = experiment.antenna) {
    labels.push_back(fmt::format("R = {:.4f} m", antenna->major_radius(ray.x)));
    if (is_plane) labels.push_back(fmt::format("Z = {:.4f} m", antenna->z + ray.y));
  }
  if (experiment.plasma.psi_n)
    labels.push_back(fmt::format("psi_n = {:.3f}", flux_at(experiment, ray)));
  if (!labels.empty()) place += fmt::format(" ({})", fmt::join(labels, ", "));
  if (ray.end == RayEnd::resonance) return frequency + " is absorbed at a resonance at " + place;
  const std::string delay = format_si(ray.delay, "s");
  if (ray.end == RayEnd::wall)
    return fmt::format("{} is reflected at the wall at {}, delay {}", frequency, place, delay);
  const char* hand = ray.cutoff == Cutoff::o       ? ""
                     : ray.cutoff == Cutoff::right ? "right-hand "
                                                   : "left-hand ";
  if (is_plane)
    return fmt::format("{} turns {} its {}cutoff at {}, k_perp = {:.0f} per m, delay {}", frequency,
                       std::abs(ray.k_perp) < 0.5 ? "at" : "before", hand, place,
                       std::abs(ray.k_perp), delay);
  return fmt::format("{} is reflected at its {}cutoff at {}, delay {}, density {:.3g} m^-3",
                     frequency, hand, place, delay, ray.density);
}

void add_columns(RayReport& report, const std::vector<BeamRay>& rays,
                 const Experiment& experiment) {
  const auto add = [&](const char* name, const auto& value_of) {
    std::vector<double> values(rays.size());
    std::ranges::transform(rays, values.begin(), [&](const BeamRay& ray) {
      return ray.end == RayEnd::cutoff ? std::invoke(value_of, ray) : NAN;
    });
    report.columns.emplace_back(name, std::move(values));
  };
  const auto& antenna = experiment.antenna;
  const auto radius = [&](const BeamRay& ray) {
    return antenna ? antenna->major_radius(ray.x) : NAN;
  };
  const bool is_plane = experiment.source.dimensions == 2;
  std::vector<double> frequencies;
  std::vector<std::string> kinds;
  for (const BeamRay& ray : rays) {
    frequencies.push_back(ray.frequency);
    kinds.emplace_back(
        ray.end == RayEnd::cutoff ? cutoff_names[static_cast<std::size_t>(ray.cutoff)] : "none");
  }
  report.columns.emplace_back("frequency_hz", frequencies);
  add("x_m", &BeamRay::x);
  add("group_delay_s", &BeamRay::delay);
  if (is_plane) {
    add("y_m", &BeamRay::y);
    add("r_m", radius);
    add("z_m", [&](const BeamRay& ray) { return antenna ? antenna->z + ray.y : NAN; });
    add("psi_n", [&](const BeamRay& ray) { return flux_at(experiment, ray); });
    add("k_perp_per_m", [](const BeamRay& ray) { return std::abs(ray.k_perp); });
  }
  report.short_columns = report.columns.size();
  report.columns.emplace_back("cutoff", kinds);
  if (!is_plane) add("r_m", radius);
  add("density_m3", &BeamRay::density);
}

}  // namespace

RayReport report_rays(const Experiment& experiment) {
  constexpr std::size_t most_rays = 33;
  constexpr std::size_t line_nodes = 4093;
  RayReport report;
  std::vector<BeamRay> rays;
  if (experiment.source.dimensions == 2) {
    require_one_mode(experiment);
    const Experiment mean = without_fluctuations(experiment);
    report.mode = std::get<Mode>(experiment.source.polarization);
    report.plasma = mean.sample_plasma(line_nodes);
    for (const double frequency : experiment.waveform().typical_frequencies(most_rays))
      rays.push_back(trace_beam(mean, experiment.source.beam(), frequency));
  } else {
    Preview seen = fine_preview(experiment);
    rays = slab_rays(seen);
    report.mode = seen.polarization.mode;
    report.plasma = std::move(seen.plasma);
  }
  const std::vector<double> losses = add_hot_electrons(experiment, rays);
  add_columns(report, rays, experiment);
  report.columns.emplace_back("cyclotron_loss_db", losses);
  for (const BeamRay& ray : rays) {
    report.lines.push_back(describe_ray(ray, experiment));
    report.delays.push_back(ray.end == RayEnd::none ? 0 : ray.delay);
  }
  return report;
}

void describe_rays(const RayReport& report, std::size_t most, const Console& console) {
  console.quantities({{"mode", name_of(report.mode)}});
  for (const auto& [name, values] : report.columns)
    console.quantities({{"cutoffs." + name, values}});
  const std::string topic = fmt::format("{} mode", name_of(report.mode));
  const std::size_t shown = std::min(report.lines.size(), most);
  for (std::size_t i = 0; i < shown; ++i)
    console.summary(i == 0 ? topic : "",
                    report.lines[i == 0 ? 0 : i * (report.lines.size() - 1) / (shown - 1)]);
  // A first fringe needs a band that starts below this.
  const auto& [bx, by, bz] = report.plasma.magnetic_field;
  const double wc = local_plasma(0, {bx[0], by[0], bz[0]}).wc_size();
  if (report.mode == Mode::x && wc > 0)
    console.summary("",
                    "the cyclotron frequency at the antenna is " + format_si(wc / (2 * pi), "Hz"),
                    {{"antenna_cyclotron_frequency_hz", wc / (2 * pi)}});
}

}  // namespace yeecho
