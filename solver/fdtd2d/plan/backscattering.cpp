#include "solver/fdtd2d/plan/backscattering.hpp"

#include <fmt/format.h>

#include "solver/optics/beam_ray.hpp"
#include "solver/plasma/replay_field.hpp"
#include "solver/plasma/turbulence_spectrum.hpp"

namespace yeecho::fdtd2d {
namespace {

/// The beam takes no wavenumbers to speak of this many deviations from its own.
constexpr double taken_widths = 2;
/// Between two frames, the phase of the eddies that scatter may turn by this, which is 60 degrees.
constexpr double most_frame_turn = 1.05;
constexpr std::size_t compared_frames = 12;

/// The highest wavenumber that a term can have along the flux surfaces.
double finest_along(const Fluctuation& term) {
  if (const auto* turbulence = std::get_if<Turbulence>(&term))
    return highest_poloidal_wavenumber(*turbulence);
  const auto* replay = std::get_if<Replay>(&term);
  if (replay == nullptr) return HUGE_VAL;
  if (!replay->frames->plane) return 0;
  const ReplayMesh& mesh = replay->frames->plane->mesh;
  const double height = mesh.y_range[1] - mesh.y_range[0];
  if (std::isinf(height)) return HUGE_VAL;
  return pi * static_cast<double>(std::max(mesh.rows(), mesh.columns())) / height;
}

/// What the first frames of a file hold along the flux surface where a ray turns.
struct FramesAtRay {
  FramesAtRay(const Replay& replay, const BeamRay& ray, double waist) {
    const auto points = static_cast<std::size_t>(4 * std::abs(ray.k_perp) * waist) + 16;
    const std::vector<double> along = evenly_spaced(-2 * waist, 2 * waist, points);
    std::vector<double> x(points), y(points);
    for (std::size_t k = 0; k < points; ++k) {
      x[k] = ray.x + along[k] * std::cos(ray.heading);
      y[k] = ray.y + along[k] * std::sin(ray.heading);
    }
    ReplayField field(replay.frames);
    field.move_to(x, y);
    const std::vector<double>& times = replay.frames->time;
    const auto first = std::ranges::lower_bound(times, replay.start_time);
    double weights = 0, power = 0, change = 0;
    std::optional<Complex> before;
    for (const double time :
         std::span(first, times.end())
             .first(std::min(compared_frames, static_cast<std::size_t>(times.end() - first)))) {
      const std::vector<double> values = field.at(time);
      Complex part;
      for (std::size_t k = 0; k < points; ++k) {
        const double weight = std::exp(-2 * std::pow(along[k] / waist, 2));
        part += values[k] * std::polar(weight, ray.k_perp * along[k]);
        mean += replay.factor * values[k] * weight;
        weights += weight;
      }
      if (before) {
        power += (norm(part) + norm(*before)) / 2;
        change += norm(part - *before);
      }
      before = part;
    }
    mean /= weights;
    turn = 2 * std::asin(std::min(std::sqrt(change / power) / 2, 1.0));
  }

  double mean = 0;
  double turn = 0;  ///< Of the part with the ray's k_perp, from one frame to the next.
};

Warnings check_frames(const Replay& replay, const std::string& key, const BeamRay& ray,
                      double waist) {
  const FramesAtRay frames(replay, ray, waist);
  Warnings warnings;
  if (replay.scale == Scale::relative && frames.mean > 0.5)
    warnings.push_back({"doubtful_unit", key,
                        fmt::format("dn/n has the mean {:.2g} where the beam turns; if the file "
                                    "holds n/n0, subtract 1 from it",
                                    frames.mean)});
  if (frames.turn > most_frame_turn)
    warnings.push_back(
        {"coarse_frames", key,
         fmt::format("the eddies with the beam's k_perp of {:.0f} per m change too much from one "
                     "frame to the next, so the Doppler shift may be wrong, even in its sign; "
                     "store frames less than 1/(k_perp v) apart",
                     std::abs(ray.k_perp))});
  return warnings;
}

}  // namespace

Warnings check_backscattering(const Experiment& experiment, const Experiment& mean) {
  const std::vector<Fluctuation>& terms = experiment.plasma.fluctuations;
  if (terms.empty() || !experiment.source.direction.is_tilted()) return {};
  const BeamRay ray = trace_beam(mean, mean.source.beam(), experiment.band().high);
  const double lowest = std::abs(ray.k_perp) - taken_widths * resolution_of(mean, ray).k_perp;
  if (!(lowest > 0)) return {};
  Warnings warnings;
  double finest = 0;
  for (std::size_t index = 0; index < terms.size(); ++index) {
    finest = std::max(finest, finest_along(terms[index]));
    const auto* replay = std::get_if<Replay>(&terms[index]);
    if (replay != nullptr && replay->frames->plane && finest_along(terms[index]) > lowest)
      warnings = warnings + check_frames(*replay, fmt::format("plasma.fluctuations.{}", index), ray,
                                         mean.source.waist.value());
  }
  if (finest < lowest)
    warnings.push_back(
        {"no_backscattering", "plasma.fluctuations",
         fmt::format("have no wavenumbers above {:.3g} per m along the flux "
                     "surfaces, and at {:.5g} GHz the beam is scattered back by "
                     "{:.0f} per m; give a poloidal_correlation_length_m that is short enough, a "
                     "higher k_max_per_m, or a file with a finer mesh in metres",
                     finest, ray.frequency / 1e9, std::abs(ray.k_perp))});
  return warnings;
}

}  // namespace yeecho::fdtd2d
