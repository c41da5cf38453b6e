#include "solver/fdtd2d/plan/coverage.hpp"

#include <fmt/format.h>

#include "solver/core/errors.hpp"
#include "solver/optics/beam_ray.hpp"

namespace yeecho::fdtd2d {
namespace {

/// The beam's edge lies this many deviations of its intensity from its axis. There the weighting
/// function has fallen to a seventh.
constexpr double edge_deviations = 2;
constexpr std::size_t covered_frequencies = 9;

/// The ray of the axis, and then those of the edges.
std::vector<BeamRay> rays_of_beam(const Experiment& mean, double frequency) {
  std::vector<BeamRay> rays{trace_beam(mean, mean.source.beam(), frequency)};
  for (const double deviations : {-edge_deviations, edge_deviations}) {
    for (const Beam& edge : neighbours_of(mean.source.beam(), frequency, deviations))
      rays.push_back(trace_beam(mean, edge, frequency));
  }
  return rays;
}

/// Whether the mesh has a point above or below this one.
bool lies_beside(const ReplayMesh& mesh, double x, double y) {
  constexpr std::size_t trials = 256;
  if (mesh.locate(x, y) || std::isinf(mesh.y_range[0])) return false;
  return std::ranges::any_of(evenly_spaced(mesh.y_range[0], mesh.y_range[1], trials),
                             [&](double other) { return mesh.covers(x, other); });
}

std::string place_in_machine(const Experiment& experiment, double x, double y) {
  std::string text = fmt::format("x = {:.4g} m, y = {:.4g} m", x, y);
  if (const auto& antenna = experiment.antenna)
    text += fmt::format(" (R = {:.4g} m, Z = {:.4g} m)", antenna->major_radius(x), antenna->z + y);
  return text;
}

std::string extent_in_words(const ReplayMesh& mesh) {
  return fmt::format("x from {:.4g} to {:.4g} m", mesh.x_range[0], mesh.x_range[1]) +
         (std::isinf(mesh.y_range[0])
              ? ""
              : fmt::format(" and y from {:.4g} to {:.4g} m", mesh.y_range[0], mesh.y_range[1]));
}

}  // namespace

Warnings check_coverage(const Experiment& experiment, const Experiment& mean) {
  Warnings warnings;
  for (std::size_t index = 0; index < experiment.plasma.fluctuations.size(); ++index) {
    const auto* replay = std::get_if<Replay>(&experiment.plasma.fluctuations[index]);
    if (replay == nullptr || !replay->frames->plane) continue;
    const ReplayMesh& mesh = replay->frames->plane->mesh;
    const std::string key = fmt::format("plasma.fluctuations.{}", index);
    const auto miss = [&](const char* what, const BeamRay& ray) {
      const auto [x, y] = ray.end == RayEnd::none ? ray.path.back() : std::array{ray.x, ray.y};
      return fmt::format(
          "the file does not cover the beam: at {:.5g} GHz {} reaches {}, and the file has {}",
          ray.frequency / 1e9, what, place_in_machine(experiment, x, y), extent_in_words(mesh));
    };
    constexpr const char* way_out =
        R"(; move its axes, check their units, or see that "periodic" is true if it repeats along y)";
    bool is_met = false;
    std::optional<BeamRay> uncovered;
    for (const double frequency : experiment.waveform().typical_frequencies(covered_frequencies)) {
      const std::vector<BeamRay> rays = rays_of_beam(mean, frequency);
      const BeamRay& axis = rays.front();
      for (const BeamRay& ray : rays) {
        if (ray.end == RayEnd::cutoff && lies_beside(mesh, ray.x, ray.y))
          throw InputError(key, miss(&ray == &axis ? "its axis" : "its edge", ray) + way_out);
      }
      is_met = is_met || std::ranges::any_of(axis.path, [&](const auto& point) {
                 return mesh.covers(point[0], point[1]);
               });
      if (axis.end != RayEnd::cutoff || !mesh.covers(axis.x, axis.y)) uncovered = axis;
    }
    if (!is_met && uncovered) throw InputError(key, miss("its axis", *uncovered) + way_out);
    if (uncovered && uncovered->end == RayEnd::cutoff && experiment.source.direction.is_tilted())
      warnings.push_back({"no_backscattering", key,
                          miss("its axis", *uncovered) +
                              "; the beam is scattered back where it turns, so move "
                              "the file there, or change the frequency"});
  }
  return warnings;
}

}  // namespace yeecho::fdtd2d
