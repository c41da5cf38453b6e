#include "solver/optics/preview.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace yeecho {
namespace {

/// A delay varies slowly across a band, except next to a flat part of the profile.
constexpr std::size_t most_rays = 33;
/// On about this many nodes the rays of a case take a millisecond.
constexpr std::size_t rough_nodes = 1024;
/// Just above the cyclotron frequency the X mode slows down in a layer some tens of micrometres
/// thick. This many nodes resolve that on a metre.
constexpr std::size_t fine_nodes = 200'001;
/// A weaker reflection at the antenna is below the default tolerance of a run.
constexpr double noticeable_reflection = 0.01;

Preview preview_on(const Experiment& experiment, std::size_t nodes, std::size_t stride) {
  PlasmaSamples plasma = experiment.sample_plasma(nodes);
  Polarization polarization = polarization_of(experiment, plasma);
  const Equations equations = equations_for(plasma, polarization.angle);
  const Mode mode = polarization.mode;

  // With the full equations or a tilt, one mode can be converted into the other, even past its
  // cutoff.
  const Direction direction = experiment.source.direction;
  const bool both_modes = equations == Equations::full || direction.is_tilted();
  const RayTracer tracer(plasma, experiment.far_end, stride, direction);
  std::vector<Ray> rays;
  double longest = 0;
  for (const double frequency : experiment.waveform().typical_frequencies(most_rays)) {
    longest = std::max(longest, rays.emplace_back(tracer.trace(mode, frequency)).last_echo);
    // The other mode only says how long to wait, so half as many of its rays will do.
    if (!both_modes || rays.size() % 2 == 0) continue;
    longest =
        std::max(longest, tracer.trace(mode == Mode::o ? Mode::x : Mode::o, frequency).last_echo);
  }
  const bool resonance = both_modes || std::ranges::any_of(rays, &Ray::reaches_resonance);
  return {std::move(plasma), std::move(polarization), equations, std::move(rays), longest,
          resonance};
}

std::string why_no_cutoff(const std::vector<double>& density, double length) {
  // A rise of a thousandth over the last fiftieth of the grid is more than a saturating tail has.
  if (density.back() > 1.001 * density[density.size() * 49 / 50]) {
    return fmt::format(
        "the density still rises at x = {:g} m, so the cutoff may lie beyond the grid: raise "
        "grid.length_m",
        length);
  }
  return fmt::format("the density peaks at {:.3g} m^-3: `yeecho check` lists the cutoffs",
                     std::ranges::max(density));
}

/// The largest amplitude that the jump from vacuum at x = 0 reflects: Fresnel's |1 - N| / (1 + N).
double reflection_at_antenna(const Preview& preview) {
  const LocalPlasma plasma = preview.plasma.local(0);
  double largest = 0;
  for (const Ray& ray : preview.rays) {
    const double scale = std::pow(2 * pi * ray.frequency, -2);
    const double index_squared = refractive_index_squared(
        preview.polarization.mode, plasma.wp_squared * scale, plasma.wc_along_squared() * scale,
        plasma.wc_across_squared() * scale);
    const double index = std::sqrt(std::max(index_squared, 0.0));  // Past a cutoff, all returns.
    largest = std::max(largest, std::abs(2 / (1 + index) - 1));
  }
  return largest;
}

}  // namespace

std::vector<double> Preview::delays() const {
  std::vector<double> all;
  all.reserve(rays.size());
  for (const Ray& ray : rays) all.push_back(ray.end == RayEnd::none ? 0 : ray.delay);
  return all;
}

std::optional<double> Preview::forward_leap(const Band& band) const {
  const Ray* before = nullptr;
  for (const Ray& ray : rays) {
    if (!ray.is_reflected()) continue;
    if (before != nullptr && before->frequency < band.high && ray.frequency > band.low &&
        ray.phase < before->phase)
      return ray.frequency;
    before = &ray;
  }
  return std::nullopt;
}

Preview preview(const Experiment& experiment, std::size_t nodes) {
  return preview_on(experiment, nodes, nodes / rough_nodes + 1);
}

Preview fine_preview(const Experiment& experiment) { return preview_on(experiment, fine_nodes, 1); }

std::string frequencies_where(const std::vector<Ray>& rays,
                              const std::function<bool(const Ray&)>& holds) {
  std::string text;
  for (auto first = std::ranges::find_if(rays, holds); first != rays.end();) {
    const auto end = std::find_if_not(first, rays.end(), holds);
    text +=
        (text.empty() ? "" : " and ") + in_gigahertz({first->frequency, std::prev(end)->frequency});
    first = std::find_if(end, rays.end(), holds);
  }
  return text;
}

Warnings optics_warnings(const Experiment& experiment, const Preview& preview, Recorded recorded) {
  const char* key = experiment.waveform().band_key();
  const char* mode = name_of(preview.polarization.mode);
  const std::vector<double>& density = preview.plasma.density;
  const auto ending = [&](RayEnd end) {
    return frequencies_where(preview.rays, [end](const Ray& ray) { return ray.end == end; });
  };
  Warnings warnings = preview.polarization.warnings;
  const bool meant_to_pass =
      recorded == Recorded::echo_and_transmission && experiment.far_end == FarEnd::vacuum;
  if (const std::string where = ending(RayEnd::none); !where.empty() && !meant_to_pass) {
    warnings.push_back({"no_cutoff", key,
                        fmt::format("no cutoff in {} mode at {}, so little comes back; {}", mode,
                                    where + (changes(experiment.plasma) ? " at t = 0" : ""),
                                    why_no_cutoff(density, experiment.length))});
  }
  if (const std::string where = ending(RayEnd::wall); !where.empty()) {
    warnings.push_back(
        {"wall_echo", key,
         fmt::format("no cutoff in {} mode at {}; that echo is the wall's", mode, where)});
  }
  if (const std::string where = ending(RayEnd::resonance); !where.empty()) {
    warnings.push_back(
        {"resonance", key,
         fmt::format("at {} the {} mode meets a resonance before any cutoff, and is absorbed",
                     where, mode)});
  }
  if (const double reflected = reflection_at_antenna(preview); reflected > noticeable_reflection) {
    warnings.push_back({"antenna_in_plasma", "plasma.density_m3",
                        fmt::format("the antenna sits in plasma, {:.3g} m^-3 at x = 0, so the jump "
                                    "from vacuum there reflects up to {:.2g} of the amplitude",
                                    density.front(), reflected)});
  }
  return warnings;
}

}  // namespace yeecho
