#include "solver/fdtd2d/plan/survey.hpp"

#include <fmt/format.h>

#include "solver/core/errors.hpp"
#include "solver/plasma/density_sampler.hpp"
#include "solver/plasma/turbulence_field.hpp"

namespace yeecho::fdtd2d {
namespace {

/// The survey's nodes in a wavelength along x. It has half as many along y,
constexpr double survey_nodes = 4;
/// and no more than this in all.
constexpr double most_survey_nodes = 2e6;
/// The box allows for turbulence of this many times its rms.
constexpr double turbulence_sigmas = 3;
constexpr int fan_rays = 12;
/// A beam fits the box if it keeps this many widths from its edges. Its field has fallen to 2%
/// there.
constexpr double fitting_widths = 2;
/// Above this fraction of the cutoff's density, the beam is not that of an antenna in vacuum.
constexpr double most_antenna_density = 1e-3;
constexpr float densest_survey = 1e38F;  ///< As wp².
/// A fade of this many wavelengths reflects a hundredth of what a jump would.
constexpr double fade_wavelengths = 2;
/// Steeper rays than this, in radians, leave sideways.
constexpr double steepest_ray = 1.2;

double divergence(const Beam& beam, double frequency) {
  return speed_of_light / (pi * frequency * beam.waist);
}

/// The 1/e field radius along y, at x = 0.
double width_at_antenna(const Beam& beam, double frequency) {
  return std::hypot(beam.waist, beam.focus * divergence(beam, frequency)) /
         std::cos(beam.elevation);
}

/// Half the height that rays can reach. A plasma bends them outwards, so it takes twice their way.
double reachable_height(const Experiment& experiment, std::span<const Beam> beams) {
  constexpr double radius = 4;
  const double frequency = experiment.band().low;
  double half = 0;
  for (const Beam& beam : beams) {
    const double angle =
        std::min(std::abs(beam.elevation) + radius * divergence(beam, frequency), 1.0);
    half = std::max(half, std::abs(beam.y) + radius * width_at_antenna(beam, frequency) +
                              2 * experiment.length * std::tan(angle));
  }
  return half;
}

bool is_moving_plane(const Fluctuation& term) {
  const auto* replay = std::get_if<Replay>(&term);
  return replay != nullptr && replay->frames->plane && changes(term);
}

/// Any other change may be brief, and anywhere.
bool is_foreseen(Plasma plasma) {
  std::erase_if(plasma.fluctuations, is_moving_plane);
  return changes_only_by_turbulence(plasma);
}

/// A replayed file may hold any density at any moment, but only where it lies.
bool may_be_replayed(const Plasma& plasma, double x) {
  return std::ranges::any_of(plasma.fluctuations, [x](const Fluctuation& term) {
    const auto* replay = std::get_if<Replay>(&term);
    return replay != nullptr && is_moving_plane(term) &&
           x > replay->frames->x.front() - ReplayMesh::fade_length &&
           x < replay->frames->x.back() + ReplayMesh::fade_length;
  });
}

/// Only its level counts here, and the survey may be far larger than any box. The other terms keep
/// their keys.
Plasma without_turbulence(Plasma plasma) {
  for (Fluctuation& term : plasma.fluctuations) {
    if (std::holds_alternative<Turbulence>(term))
      term = FormulaFluctuation{Formula("", "0", {}, Variables::none)};
  }
  return plasma;
}

std::string key_of_beam(std::size_t index) {
  return index == 0 ? "source" : fmt::format("receivers.{}", index - 1);
}

}  // namespace

std::vector<Beam> beams_of(const Experiment& experiment) {
  std::vector<Beam> beams{experiment.source.beam()};
  beams.insert(beams.end(), experiment.receivers.begin(), experiment.receivers.end());
  return beams;
}

LocalPlasma in_plane(const PlasmaSamples& plasma, std::size_t i, double density) {
  LocalPlasma local = plasma.local(i, density);
  local.wc = {0, 0, local.wc[2] < 0 ? -local.wc_size() : local.wc_size()};
  return local;
}

Survey::Survey(const Experiment& experiment)
    : experiment_(experiment),
      mode_(std::get<Mode>(experiment.source.polarization)),
      beams_(beams_of(experiment)),
      is_foreseen_(is_foreseen(experiment.plasma)) {
  const double half =
      std::min(experiment.height.value_or(HUGE_VAL) / 2, reachable_height(experiment, beams_));
  const double spacing = std::max(speed_of_light / experiment.band().high / survey_nodes,
                                  std::sqrt(experiment.length * half / most_survey_nodes));
  const auto nodes = [&](double length) {
    return static_cast<std::size_t>(std::min(std::ceil(length / spacing), most_survey_nodes)) + 1;
  };
  x_ = evenly_spaced(0, experiment.length, nodes(experiment.length));
  y_ = evenly_spaced(-half, half, nodes(half));
  const Points points(experiment, x_, y_);
  PlasmaSamples plasma;
  DensitySampler sampler(experiment.plasma, points.x, points.y);
  const auto wp_squared = [&](double sigmas) {
    std::vector<float> values;
    values.reserve(points.x.size());
    for (const double density : sampler.with_turbulence_at(sigmas, 0))
      values.push_back(static_cast<float>(
          std::min(plasma.local(values.size(), density).wp_squared, double{densest_survey})));
    return values;
  };
  try {
    plasma = sample(without_turbulence(experiment.plasma), points.x, points.y);
    mean_ = wp_squared(0);
    lowest_ = wp_squared(-turbulence_sigmas);
    highest_ = wp_squared(turbulence_sigmas);
  } catch (const Error& error) {
    throw InputError(
        error.place(),
        error.problem() +
            (experiment.height ? "" : ". grid.height_m limits the y at which it is taken"));
  }
  for (std::size_t i = 0; i < mean_.size(); ++i) {
    if (!may_be_replayed(experiment.plasma, points.x[i])) continue;
    lowest_[i] = 0;
    highest_[i] = densest_survey;
  }
  for (std::size_t i = 0; i < mean_.size(); ++i)
    wc_squared_.push_back(static_cast<float>(std::pow(plasma.local(i).wc_size(), 2)));
  check_antennas();
}

void Survey::check_antennas() const {
  const double frequency = experiment_.band().low;
  for (std::size_t k = 0; k < beams_.size(); ++k) {
    const Beam& beam = beams_[k];
    const double width = fitting_widths * width_at_antenna(beam, frequency);
    if (const double needed = 2 * (std::abs(beam.y) + width);
        needed > experiment_.height.value_or(HUGE_VAL)) {
      throw InputError(
          "grid.height_m",
          fmt::format("the beam of {} reaches from y = {:.3g} to {:.3g} m at x = 0, so it does not "
                      "fit into {:g} m; use at least {:.3g}, or leave it out",
                      key_of_beam(k), beam.y - width, beam.y + width, *experiment_.height,
                      1.01 * needed));
    }
    for (std::size_t j = 0; j < y_.size(); ++j) {
      const double fraction = mean_[j] / std::pow(2 * pi * frequency, 2);
      if (fraction <= most_antenna_density || std::abs(y_[j] - beam.y) > width) continue;
      throw InputError(
          "plasma.density_m3",
          fmt::format(
              "is {:.2g} of the cutoff's at the antenna of {}, at x = 0 and y = {:.3g} m; a "
              "beam must start in vacuum, so move the plasma to a larger x, or make it fall "
              "below {:.2g} m^-3 there",
              fraction, key_of_beam(k), y_[j], most_antenna_density * cutoff_density(frequency)));
    }
  }
}

IndexMap Survey::index(double frequency, const std::vector<float>& wp_squared) const {
  return {mode_, frequency, x_, y_, wp_squared, wc_squared_};
}

std::vector<PlaneRay> Survey::fan(const IndexMap& map, double frequency, double radius, double x,
                                  double faint) const {
  std::vector<PlaneRay> rays;
  for (const Beam& beam : beams_) {
    for (int k = 0; k < fan_rays; ++k) {
      const double turn = 2 * pi * k / fan_rays;
      const double aside = radius * beam.waist * std::cos(turn);
      const double steepest = std::max(steepest_ray, std::abs(beam.elevation));
      const double angle =
          std::clamp(beam.elevation + radius * divergence(beam, frequency) * std::sin(turn),
                     -steepest, steepest);
      const double focus_x =
          beam.focus * std::cos(beam.elevation) - aside * std::sin(beam.elevation);
      const double focus_y =
          beam.y + beam.focus * std::sin(beam.elevation) + aside * std::cos(beam.elevation);
      rays.push_back(trace(map, experiment_.far_end,
                           {x, focus_y + (x - focus_x) * std::tan(angle), angle}, faint));
    }
  }
  return rays;
}

/// Up to there, the plasma changes the phase of no echo by more than `phase`.
double Survey::plasma_begins(double frequency, double phase) const {
  const IndexMap map = index(frequency, highest_);
  const double step = 2 * pi * frequency / speed_of_light * x_[1];
  double sum = 0;
  for (std::size_t i = 0; i < x_.size(); ++i) {
    double most = 0;
    for (std::size_t j = 0; j < y_.size(); ++j) most = std::max(most, std::abs(map.at(i, j) - 1));
    sum += step * most;
    if (sum > phase) return x_[i] - x_[1];
  }
  return x_.back();
}

/// There a wave along x has decayed by this exponent, at every y of the box. It may lie behind the
/// end of the plasma, which keeps its last values.
double Survey::wave_ends(double frequency, const Box& box, double decay) const {
  const IndexMap map = index(frequency, lowest_);
  const double k = 2 * pi * frequency / speed_of_light;
  const double margin = 2 * (y_[1] - y_[0]);
  double end = 0;
  for (std::size_t j = 0; j < y_.size(); ++j) {
    if (y_[j] < box.lowest_y - margin || y_[j] > box.highest_y + margin) continue;
    double left = decay;
    double rate = 0;
    std::size_t i = 0;
    for (; i < x_.size() && left > 0; ++i) {
      rate = k * std::sqrt(std::max(-map.at(i, j), 0.0));
      left -= rate * x_[1];
    }
    end = std::max(end, x_[i - 1] + x_[1] + (left > 0 ? left / rate : 0));
  }
  return end;
}

Box Survey::box(const Band& band, double tolerance, int level) const {
  const std::scoped_lock lock(mutex_);
  const std::tuple key(band.low, band.high, tolerance, level);
  if (!boxes_.contains(key)) boxes_[key] = find_box(band, tolerance, level);
  return boxes_.at(key);
}

Box Survey::find_box(const Band& band, double tolerance, int level) const {
  // An effect that is left out is below this.
  const double small = tolerance / 30 / std::pow(10, level);
  const double wavelength = speed_of_light / band.low;
  std::vector<double> frequencies{band.low};
  if (band.high > band.low) frequencies = evenly_spaced(band.low, band.high, 3);

  Box box{.front = experiment_.length - wavelength,
          .fade = fade_wavelengths * wavelength,
          .lowest_y = HUGE_VAL,
          .highest_y = -HUGE_VAL};
  for (const double frequency : frequencies)
    box.front = std::min(box.front, plasma_begins(frequency, small));
  box.front -= box.fade;
  if (box.front <= 0 || !is_foreseen_) box.front = box.fade = 0;

  // The weighting function is the square of the field, and a weak echo may come from its wings.
  const double radius = std::sqrt(3 - std::log(small) / 2);
  for (const double frequency : frequencies) {
    const IndexMap map = index(frequency, mean_);
    for (const PlaneRay& ray : fan(map, frequency, radius, box.front, small)) {
      box.lowest_y = std::min(box.lowest_y, ray.lowest_y);
      box.highest_y = std::max(box.highest_y, ray.highest_y);
    }
    for (const PlaneRay& ray : fan(map, frequency, 1, box.front, small)) {
      box.wait = std::max(box.wait, ray.delay);
      box.highest_index = std::max(box.highest_index, ray.highest_index);
      box.side_index = std::min(box.side_index, ray.mean_index);
      if (ray.end == RayEnd::none) box.back_index = std::min(box.back_index, ray.index);
    }
  }
  if (const auto& height = experiment_.height; height && !is_foreseen_) {
    box.lowest_y = std::min(box.lowest_y, -*height / 2);
    box.highest_y = std::max(box.highest_y, *height / 2);
  }
  const double margin = std::max(level, 0) * (wavelength + (box.highest_y - box.lowest_y) / 20);
  box.lowest_y -= margin;
  box.highest_y += margin;

  box.back = is_foreseen_ ? 0 : HUGE_VAL;
  for (const double frequency : frequencies)
    box.back = std::max(box.back, wave_ends(frequency, box, 0.5 - std::log(small) / 2));
  // An absorber would be as thick.
  const double behind = experiment_.far_end == FarEnd::wall ? 0 : 3 * wavelength;
  if (!(box.back < experiment_.length + behind)) {
    box.back = experiment_.length;
    box.is_open = experiment_.far_end != FarEnd::wall;
  }
  // Scattered waves go where no ray does, and next to a cutoff they may be as slow as they like. So
  // each level serves slower ones.
  for (const double frequency : frequencies) {
    const IndexMap map = index(frequency, mean_);
    for (std::size_t j = 0; box.is_open && j < y_.size(); ++j) {
      const double behind_end = std::sqrt(std::max(map.at(x_.size() - 1, j), 0.0));
      box.back_index =
          std::min(box.back_index, std::max(behind_end, usual_index / std::pow(2, level)));
    }
  }
  // Rays do not tunnel.
  box.wait = std::max(box.wait, 2 * (box.back - box.front) / speed_of_light);
  return box;
}

PlaneRay Survey::central_ray(const Beam& beam, double frequency) const {
  constexpr double faint = 1e-3;
  return trace(index(frequency, mean_), experiment_.far_end, {0, beam.y, beam.elevation}, faint);
}

double Survey::doppler_wavenumber(double frequency) const {
  double index_there = 0;
  for (const PlaneRay& ray : fan(index(frequency, mean_), frequency, 1, 0, 0))
    index_there = std::max(index_there, ray.index);
  return 4 * pi * frequency / speed_of_light * index_there;
}

}  // namespace yeecho::fdtd2d
