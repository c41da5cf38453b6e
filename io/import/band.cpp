#include "io/import/import.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "solver/core/constants.hpp"
#include "solver/optics/hot_ray.hpp"

namespace yeecho::importing {
namespace {

constexpr double lowest_frequency = 1e9;
constexpr double highest_frequency = 2e12;
constexpr double step_ratio = 1.004;  ///< Between the frequencies that are tried.

/// The band stops this many steps, about 2%, short of a frequency that will not do: a pulse's
/// spectrum does not end sharply.
constexpr std::size_t margin = 5;

/// In dB. Above it, the absorbing layer begins to disturb the echo.
constexpr double most_loss = 1;

/// A frequency that is tried.
struct Trial {
  Ray ray;
  Cutoff cutoff;
  double loss;
};

enum class UnknownLoss { avoided, accepted };

/// No cutoff lies above fp + fce.
double above_every_cutoff(const PlasmaSamples& plasma) {
  double highest = 0;
  for (std::size_t i = 0; i < plasma.x.size(); ++i) {
    const auto& [bx, by, bz] = plasma.magnetic_field;
    const LocalPlasma cold = local_plasma(plasma.density[i], {bx[i], by[i], bz[i]});
    highest = std::max(highest, std::sqrt(cold.wp_squared) + cold.wc_size());
  }
  return std::min(highest / (2 * pi), highest_frequency);
}

/// Whether the echo comes back whole and soon, from where the plasma is known.
bool is_clean(const Ray& ray, const Ray& next, const Cut& cut, double from) {
  if (ray.end != RayEnd::cutoff || next.end != RayEnd::cutoff || ray.reaches_resonance)
    return false;
  if (ray.position <= from || ray.position > cut.measured_to) return false;
  // On a flat part, or over a hump, the cutoff races inwards and the delay has no bound.
  const double depth = cut.length - std::max(cut.measured_from, 0.0);
  const bool on_a_slope = std::abs(next.position - ray.position) < 0.03 * depth;
  // A linear ramp takes twice as long as light in vacuum.
  const bool prompt = std::max(ray.delay, ray.last_echo) < 4 * (2 * cut.length / speed_of_light);
  return on_a_slope && prompt;
}

/// The longest run of clean rays, in Hz, less the margin at each end.
std::optional<Band> widest_band(const std::vector<Trial>& trials, const Cut& cut, double from,
                                std::optional<Cutoff> cutoff, UnknownLoss unknown) {
  std::optional<Band> widest;
  std::size_t first = 0;
  for (std::size_t i = 0; i + 1 < trials.size(); ++i) {
    const Trial& trial = trials[i];
    if (!is_clean(trial.ray, trials[i + 1].ray, cut, from) || trial.loss > most_loss ||
        (std::isnan(trial.loss) && unknown == UnknownLoss::avoided) ||
        trial.cutoff != cutoff.value_or(trial.cutoff)) {
      first = i + 1;
    } else if (i >= first + 3 * margin) {
      const Band band{trials[first + margin].ray.frequency, trials[i - margin].ray.frequency};
      if (!widest || band.high - band.low > widest->high - widest->low) widest = band;
    }
  }
  return widest;
}

/// Moves each end inwards to a round number.
Band tidied(Band band) {
  const double unit =
      std::min(1e9, std::pow(10, std::floor(std::log10((band.high - band.low) / 10))));
  return {std::ceil(band.low / unit) * unit, std::floor(band.high / unit) * unit};
}

}  // namespace

ChosenBand choose_band(const Cut& cut, Mode mode, std::optional<Cutoff> wanted) {
  const bool prefers_right =
      mode == Mode::x && !wanted && (!cut.antenna || cut.antenna->side == Side::outboard);
  PlasmaSamples plasma = sample(cut.plasma, evenly_spaced(0, cut.length, 3001));
  if (mode == Mode::x)
    plasma.weigh({.cutoff = wanted.value_or(prefers_right ? Cutoff::right : Cutoff::left)},
                 plasma.density);
  const HotLine line(plasma, mode, false);
  const RayTracer tracer(plasma, FarEnd::absorber);
  std::vector<Trial> trials;
  const double top = above_every_cutoff(plasma);
  double frequency = std::max(lowest_frequency, top / 100);
  while (frequency < top) {
    Ray ray = tracer.trace(mode, frequency);
    const HotRay hot = ray.end == RayEnd::cutoff && !ray.reaches_resonance && is_hot(cut.plasma)
                           ? trace_hot(line, frequency)
                           : HotRay();
    ray.position += hot.cutoff_shift;
    ray.delay += hot.slope.real();
    trials.push_back(
        {ray, turning_of(ray, mode, plasma).cutoff, hot.is_known ? loss_of(hot.value) : NAN});
    frequency *= step_ratio;
  }

  // Cutoffs in the thinnest plasma would stretch the band, and the absorber, for little.
  const double peak = std::ranges::max(plasma.density);
  const auto dense = std::ranges::find_if(plasma.density, [&](double n) { return n >= peak / 20; });
  const double foot = plasma.x[dense - plasma.density.begin()];
  const auto band_at = [&](std::optional<Cutoff> cutoff) -> std::optional<Band> {
    // Only a profile that offers nothing else has its cutoffs in the scrape-off layer.
    for (const double from : {std::max(foot, cut.measured_from), foot}) {
      for (const UnknownLoss unknown : {UnknownLoss::avoided, UnknownLoss::accepted}) {
        if (const auto band = widest_band(trials, cut, from, cutoff, unknown)) return band;
      }
    }
    return std::nullopt;
  };
  if (const auto band = band_at(prefers_right ? Cutoff::right : wanted)) return {tidied(*band), {}};
  if (const auto band = prefers_right ? band_at(Cutoff::left) : std::nullopt) {
    return {tidied(*band),
            {{"left_cutoff", "--cutoff",
              "no band gives a clean echo from the right-hand cutoff, so the left-hand one is "
              "taken; give --cutoff left to accept that, or --band LOW HIGH"}}};
  }
  if (wanted && band_at(std::nullopt)) {
    throw InputError(
        "--cutoff",
        fmt::format("from this side, no band gives a clean echo from the {}-hand cutoff; take the "
                    "other one, change --side, or give --band LOW HIGH",
                    cutoff_names[static_cast<std::size_t>(*wanted)]));
  }
  throw InputError("--band",
                   fmt::format("no band from 1 GHz to 2 THz gives a clean {}-mode echo of "
                               "this plasma, whose density peaks at {:.3g} m^-3; check its "
                               "unit, or give --band LOW HIGH",
                               name_of(mode), peak));
}

}  // namespace yeecho::importing
