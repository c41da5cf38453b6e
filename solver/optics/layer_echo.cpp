// Solves (E'/m)' + k² (N²/m) E = 0, where m is the permeability of the hot index. If the terms of
// the Larmor radius went into the permittivity, the layer's echo would have the wrong sign.

#include "solver/optics/layer_echo.hpp"

#include <ranges>

namespace yeecho {
namespace {

/// A layer reflects about as much as it absorbs, unless it is more than so many radians wide.
constexpr double thin_layer = 10;
/// Its echo is left out below this fraction of the cutoff's, and is whole from twice that.
constexpr double faint_layer = 0.01;
/// The vacuum phase across a step.
constexpr double step_phase = 0.7;
/// Nothing comes back from behind this many nepers.
constexpr double opaque_depth = 8;

double layer_weight(const HotRay& ray) {
  if (!ray.is_known || ray.layer_width == 0) return 0;
  const double width = 2 * pi * ray.frequency / speed_of_light * ray.layer_width;
  const double fraction = std::expm1(ray.value.imag()) * std::min(1.0, thin_layer / width);
  const double u = std::clamp(fraction / faint_layer - 1, 0.0, 1.0);
  return u * u * (3 - 2 * u);
}

/// The reflection of a stack of uniform slices, whose index `medium(point)` gives.
template <class Medium>
Complex stack_reflection(const HotLine& line, double omega, const Medium& medium) {
  struct Slice {
    Complex phase;
    Complex admittance;
  };
  const double k = omega / speed_of_light;
  const double from = line.course(omega).from;
  const std::vector<HotLine::Harmonic> harmonics = line.harmonics(omega, line.length());
  std::vector<Slice> slices;
  double x = 0;
  for (double depth = 0; x < line.length() && depth < opaque_depth;) {
    double step = std::min(step_phase / k, line.length() - x);
    for (const auto& [place, width] : harmonics)
      step = std::min(step, (std::abs(x - place) + width) / 6);
    const HotLine::Point point = x < from ? HotLine::Point() : line.at(x + step / 2);
    const HotIndex here = medium(point);
    Complex index = std::sqrt(here.squared);
    if (index.imag() < -index.real()) index = -index;
    slices.push_back({k * step * index, index / here.permeability});
    depth += slices.back().phase.imag();
    if (line.fluid(point, omega) < -1) break;  // The series in N² ends here, before any resonance.
    x += step;
  }
  const bool meets_wall = line.has_wall() && x >= line.length();
  Complex e = meets_wall ? 0.0 : 1.0;
  Complex g = slices.back().admittance;
  for (const auto& [phase, admittance] : slices | std::views::reverse) {
    const Complex back = std::exp(Complex(0, 2) * phase);
    const Complex inward = e * admittance + g;
    const Complex outward = (e * admittance - g) * back / inward;
    e = 1.0 + outward;
    g = admittance * (1.0 - outward);
  }
  const double vacuum = std::sqrt(1 - line.tilt_squared());
  return (vacuum * e - g) / (vacuum * e + g);
}

}  // namespace

bool may_reflect(const HotRay& ray) { return layer_weight(ray) > 0; }

LayerEcho layer_echo(const HotLine& line, double frequency) {
  constexpr double nudge = 1e-8;
  const HotRay ray = trace_hot(line, frequency);
  const double weight = layer_weight(ray);
  LayerEcho echo;
  echo.frequency = frequency;
  echo.loss = loss_of(ray.value);
  if (weight == 0) return echo;
  const auto added_at = [&](double shift) {
    const double omega = 2 * pi * frequency + shift;
    const Complex of_cutoff = std::exp(Complex(0, 1) * (ray.value + shift * ray.slope)) *
                              stack_reflection(line, omega, [&](const auto& point) {
                                return HotIndex{line.fluid(point, omega)};
                              });
    const Complex whole =
        stack_reflection(line, omega, [&](const auto& point) { return line.hot(point, omega); });
    return std::pair(weight * (whole - of_cutoff), of_cutoff);
  };
  const auto [added, of_cutoff] = added_at(0);
  const double shift = 2 * pi * frequency * nudge;
  echo.value = added;
  echo.slope = (added_at(shift).first - added) / shift;
  if (line.course(2 * pi * frequency).slope != 0)
    echo.loss = -20 * std::log10(std::abs(added + of_cutoff));
  return echo;
}

}  // namespace yeecho
