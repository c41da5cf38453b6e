#include "solver/optics/hot_path.hpp"

#include "solver/experiment/polarization.hpp"

#include "solver/optics/cyclotron.hpp"

namespace yeecho {
namespace {

constexpr std::size_t first_rays = 5;
/// Two rays may foretell the one between them to so many radians. All three are then ten times
/// closer.
constexpr double curve_tolerance = 5e-3;
/// Beyond so many nepers only the loss counts, and that to a percent.
constexpr double hidden_depth = 8;
/// A ray in two dimensions ends at its turning point, so it needs fewer nodes.
constexpr std::size_t nodes_of_beam = 1025;

}  // namespace

HotCurve hot_curve(const Band& band, const std::function<HotRay(double)>& trace) {
  return {evenly_spaced(band.low, band.high, band.high > band.low ? first_rays : 1), trace,
          [](const HotRay& below, const HotRay& middle, const HotRay& above) {
            if (below.is_known != above.is_known) return false;
            const double depth =
                std::min({below.value.imag(), middle.value.imag(), above.value.imag()});
            if (depth > hidden_depth)
              return std::abs((below.value + above.value).imag() / 2 - middle.value.imag()) <
                     0.03 * depth;
            return HotCurve::miss(below, middle, above) < curve_tolerance * (1 + depth * depth);
          }};
}

HotPath::HotPath(const Experiment& experiment, const Beam& beam, bool goes_through)
    : mean_(experiment.source.dimensions == 2 ? without_fluctuations(experiment) : experiment),
      beam_(beam) {
  mean_.plasma = mean_of(std::move(mean_.plasma));
  const PlasmaSamples plasma = mean_.sample_plasma(hot_line_nodes);
  is_magnetised_ = is_hot_and_magnetised(plasma);
  if (experiment.source.dimensions == 2) return;
  const Polarization polarization = polarization_of(mean_, plasma);
  is_one_mode_ = polarization.is_pure;
  line_.emplace(plasma, polarization.mode, goes_through || experiment.far_end == FarEnd::wall,
                experiment.source.direction);
}

/// Through evenly spaced points of the plane, across which the field is taken to lie.
HotLine HotPath::line_on(std::vector<double> x, std::vector<double> y, bool has_wall) const {
  double length = 0;
  for (std::size_t i = 1; i < x.size(); ++i) length += std::hypot(x[i] - x[i - 1], y[i] - y[i - 1]);
  const double half = mean_.height.value_or(HUGE_VAL) / 2;
  for (double& value : x) value = std::clamp(value, 0.0, mean_.length);
  for (double& value : y) value = std::clamp(value, -half, half);

  PlasmaSamples plasma = sample(mean_.plasma, x, y);
  plasma.x = evenly_spaced(0, std::max(length, 1e-9), x.size());
  const auto& [bx, by, bz] = plasma.magnetic_field;
  const SharedValues zero = std::vector<double>(x.size());
  std::vector<double> field(x.size());
  for (std::size_t i = 0; i < x.size(); ++i) field[i] = std::hypot(bx[i], by[i], bz[i]);
  plasma.magnetic_field = {zero, zero, std::move(field)};
  return {plasma, std::get<Mode>(mean_.source.polarization), has_wall};
}

/// The fluid's ray serves the hot wave too, since a small change of its path does not change a
/// phase.
HotLine HotPath::line_along(BeamRay ray) const {
  if (ray.end != RayEnd::none) {
    const auto nearest = std::ranges::min_element(ray.path, {}, [&](const auto& point) {
      return std::hypot(point[0] - ray.x, point[1] - ray.y);
    });
    ray.path.erase(std::max(nearest, ray.path.begin() + 1), ray.path.end());
    ray.path.push_back({ray.x, ray.y});
  }
  return line_on(ray.even_path(0, nodes_of_beam), ray.even_path(1, nodes_of_beam),
                 ray.end != RayEnd::none);
}

/// A tilted wave turns where the hot index has the value that the fluid's has at its turning point.
double HotPath::shift_of_turning(const BeamRay& ray) const {
  if (ray.end != RayEnd::cutoff) return 0;
  const double omega = 2 * pi * ray.frequency;
  double shift = 0;
  for (int round = 0; round < 3; ++round) {
    const HotLine line = line_on({ray.x, ray.x + shift * std::sin(ray.heading)},
                                 {ray.y, ray.y - shift * std::cos(ray.heading)}, false);
    const HotIndex hot = line.hot(line.points().back(), omega);
    shift += (hot.squared.real() - line.fluid(line.points().front(), omega)) /
             (ray.gradient * hot.permeability.real());
  }
  return shift;
}

HotRay HotPath::trace(double frequency) const {
  return line_ ? trace_hot(*line_, frequency)
               : trace_hot(line_along(trace_beam(mean_, beam_, frequency)), frequency);
}

HotRay HotPath::trace(const BeamRay& of_fluid) const {
  if (line_) return trace_hot(*line_, of_fluid.frequency);
  HotRay ray = trace_hot(line_along(of_fluid), of_fluid.frequency);
  ray.cutoff_shift = shift_of_turning(of_fluid);
  return ray;
}

}  // namespace yeecho
