#include "solver/analysis/doppler.hpp"

#include "solver/plasma/flux_coordinates.hpp"
#include "solver/plasma/turbulence_spectrum.hpp"

namespace yeecho {
namespace {

/// Doppler reflectometers find about this power of k in the plasma's spectrum.
constexpr double usual_spectral_index = 4;
/// A shift that has lost more than this fraction says nothing of the flow.
constexpr double most_bias = 0.5;

/// The middle of the layer that scatters lies about this many of its widths from the turning point.
constexpr double layer_offset = 0.7;

/// The mean wavenumber that scatters, as a fraction of the ray's.
double scattering_fraction(const Turbulence& turbulence, double k_perp, double width) {
  constexpr std::size_t points = 201;
  double sum = 0;
  double moment = 0;
  for (const double k : evenly_spaced(k_perp - 10 * width, k_perp + 10 * width, points)) {
    const double power =
        poloidal_power(turbulence, k) * std::exp(-std::pow((k - k_perp) / width, 2) / 2);
    sum += power;
    moment += power * k;
  }
  return moment / sum / k_perp;
}

/// The fraction by which the flow may come out wrong.
double bias_of(const BeamRay& ray, const Resolution& resolution, const Plasma& plasma) {
  const double k_perp = std::abs(ray.k_perp);
  const double usual = usual_spectral_index * std::pow(resolution.k_perp / k_perp, 2);
  const Turbulence* turbulence = flowing_turbulence(plasma);
  if (turbulence == nullptr) return usual;
  return std::fmax(usual,
                   std::abs(1 - scattering_fraction(*turbulence, k_perp, resolution.k_perp)));
}

}  // namespace

bool can_tell_flow(const BeamRay& ray, const Resolution& resolution, const Plasma& plasma) {
  return bias_of(ray, resolution, plasma) < most_bias;
}

double mirror_power(const BeamRay& ray, const Resolution& resolution) {
  return std::exp(-std::pow(ray.k_perp / resolution.k_perp, 2) / 2);
}

Flow flow_of(const DopplerPeak& peak, const BeamRay& ray, const Resolution& resolution,
             const Plasma& plasma) {
  const double bias = bias_of(ray, resolution, plasma);
  const double scale = -2 * pi / ray.k_perp;  // A flow away from the antenna lowers the frequency.
  if (!(bias < most_bias)) return {};
  return {scale * peak.shift,
          std::abs(scale) * std::hypot(peak.shift_error, bias * peak.shift) / (1 - bias)};
}

void allow_for_shear(std::span<Flow> flows, std::span<const double> surfaces,
                     std::span<const double> widths, const Plasma& plasma) {
  std::vector<std::size_t> inwards;
  for (std::size_t k = 0; k < flows.size(); ++k) {
    if (std::isfinite(flows[k].velocity + surfaces[k] + widths[k])) inwards.push_back(k);
  }
  std::ranges::sort(inwards, {}, [&](std::size_t k) { return surfaces[k]; });
  const Turbulence* turbulence = flowing_turbulence(plasma);
  for (std::size_t place = 0; place < inwards.size(); ++place) {
    const std::size_t own = inwards[place];
    // Channels that lie closer than the layer is wide see the same flow.
    const auto change_towards = [&](std::size_t other) {
      return std::abs(flows[other].velocity - flows[own].velocity) * widths[own] /
             std::hypot(surfaces[other] - surfaces[own], widths[own]);
    };
    double change = 0;
    if (turbulence != nullptr) {
      const Table& flow = turbulence->poloidal.value().velocity;
      change = flow.at(surfaces[own] - layer_offset * widths[own]) - flow.at(surfaces[own]);
    } else if (inwards.size() > 1) {
      const std::size_t outer = inwards[place == 0 ? 1 : place - 1];
      const std::size_t inner = inwards[place + 1 == inwards.size() ? place - 1 : place + 1];
      change = layer_offset * (change_towards(outer) + change_towards(inner)) / 2;
    }
    flows[own].error += std::abs(change);  // It is a bias, which no other error averages out.
  }
}

const Turbulence* flowing_turbulence(const Plasma& plasma) {
  for (const Fluctuation& term : plasma.fluctuations) {
    if (const auto* turbulence = std::get_if<Turbulence>(&term); turbulence && turbulence->poloidal)
      return turbulence;
  }
  return nullptr;
}

std::vector<double> surfaces_of(std::span<const BeamRay> rays, const Plasma& plasma) {
  std::vector<double> x, y;
  for (const BeamRay& ray : rays) {
    x.push_back(ray.end == RayEnd::cutoff ? ray.x : 0);
    y.push_back(ray.end == RayEnd::cutoff ? ray.y : 0);
  }
  if (plasma.psi_n) x = flux_coordinates(*plasma.psi_n, plasma.depth, x, y).radial;
  for (std::size_t k = 0; k < rays.size(); ++k) {
    if (rays[k].end != RayEnd::cutoff) x[k] = NAN;
  }
  return x;
}

}  // namespace yeecho
