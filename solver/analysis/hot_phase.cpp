#include "solver/analysis/hot_phase.hpp"

namespace yeecho {
namespace {

/// The hot phase is found on this many nodes, and first at this many frequencies.
constexpr std::size_t found_nodes = 513;
constexpr std::size_t hot_frequencies = 5;
/// More are added where it bends by more radians than this, as it does next to a harmonic.
constexpr double most_hot_bend = 0.5;
/// Each round leaves about a third of the error before it. So many radians move a layer by 0.1 mm.
constexpr double settled_phase = 0.15;
constexpr int most_rounds = 10;

}  // namespace

PlasmaSamples plasma_found(const Cutoffs& found, const PlasmaSamples& known, bool starts_known) {
  std::vector<double> x, density;
  for (std::size_t k = 0; k < found.x.size(); ++k) {
    if (!(found.x[k] > (x.empty() ? 0 : x.back()))) continue;
    x.push_back(found.x[k]);
    density.push_back(found.density[k]);
  }
  if (x.size() < 2) return {};
  // The profile goes on a little, so that the last frequency has its cutoff.
  const std::size_t before = (x.size() - 1) * 9 / 10;
  x.push_back(x.back() + (x.back() - x[before]) / 2);
  density.push_back(std::max(1.5 * density.back() - 0.5 * density[before], 0.0));

  PlasmaSamples plasma;
  plasma.x = evenly_spaced(0, x.back(), found_nodes);
  const auto from_known = [&](const std::vector<double>& values) {
    const Axis axis{0, known.spacing(), known.x.size()};
    std::vector<double> taken = plasma.x;
    for (double& place : taken) place = axis.interpolate(values, std::min(place, known.x.back()));
    return taken;
  };
  plasma.temperature = from_known(known.temperature);
  plasma.collision_rate = from_known(known.collision_rate);
  std::ranges::transform(known.magnetic_field, plasma.magnetic_field.begin(), from_known);
  plasma.density = Table("", x, density, Interpolation::linear).sample(plasma.x);
  const std::vector<double> in_front = from_known(known.density);
  const double slope =
      std::max((density[before / 4 + 1] - density[0]) / (x[before / 4 + 1] - x[0]), 0.0);
  for (std::size_t i = 0; plasma.x[i] < x.front(); ++i)
    plasma.density[i] = std::clamp(
        starts_known ? in_front[i] : density[0] - slope * (x[0] - plasma.x[i]), 0.0, density[0]);
  plasma.weigh(known.electrons, plasma.density);
  return plasma;
}

Echoes without_hot_phase(Echoes echoes, const PlasmaSamples& known, bool starts_known,
                         const std::function<Cutoffs(const Echoes&)>& invert) {
  const Mode mode = known.electrons.cutoff == Cutoff::o ? Mode::o : Mode::x;
  const std::vector<double>& frequency = echoes.frequency;
  std::vector<double> removed(frequency.size());
  std::vector<double> removed_delay(frequency.size());
  for (int round = 0; round < most_rounds; ++round) {
    const Cutoffs found = invert(echoes);
    const PlasmaSamples plasma = plasma_found(found, known, starts_known);
    if (plasma.x.empty()) break;
    std::size_t first = 0;
    std::size_t last = frequency.size() - 1;
    while (std::isnan(found.x[first])) ++first;
    while (std::isnan(found.x[last])) --last;

    const HotLine line(plasma, mode, false);
    const HotCurve curve(
        evenly_spaced(frequency[first], frequency[last], hot_frequencies),
        [&](double at) { return trace_hot(line, at, WithDelay::no); },
        [&](const HotRay& below, const HotRay& middle, const HotRay& above) {
          return std::abs((below.value + above.value - 2.0 * middle.value).real()) <
                     most_hot_bend ||
                 above.frequency - below.frequency < 2 * (frequency[1] - frequency[0]) ||
                 loss_of(below.value) > hiding_loss;
        });
    std::vector<double> knots, phases;
    for (const HotRay& ray : curve.knots()) {
      knots.push_back(ray.frequency);
      phases.push_back(ray.value.real());
    }
    const Table hot("", knots, phases);
    const double step = 1e-5 * (knots.back() - knots.front());
    const double origin = hot.at(frequency[first]) - removed[first];
    double change = 0;
    for (std::size_t k = 0; k < frequency.size(); ++k) {
      const double inside = std::clamp(frequency[k], knots.front(), knots.back() - step);
      const double delay = (hot.at(inside + step) - hot.at(inside)) / (2 * pi * step);
      const double phase = hot.at(inside) + 2 * pi * (frequency[k] - inside) * delay;
      if (std::isfinite(found.x[k]) &&
          loss_of(curve.knots()[curve.gap_at(inside).below].value) < hiding_loss)
        change = std::max(change, std::abs(phase - removed[k] - origin));
      echoes.phase[k] -= phase - removed[k];
      for (std::vector<double>& replicate : echoes.replicates) replicate[k] -= phase - removed[k];
      if (!echoes.with_more_noise.empty()) echoes.with_more_noise[k] -= phase - removed[k];
      echoes.delay[k] -= delay - removed_delay[k];
      removed[k] = phase;
      removed_delay[k] = delay;
    }
    if (change < settled_phase) break;
  }
  return echoes;
}

CyclotronLoss cyclotron_loss(const PlasmaSamples& plasma, Mode mode,
                             const std::vector<double>& frequencies) {
  constexpr std::size_t first_losses = 9;
  const HotLine line(plasma, mode, false);
  // The slopes are left out, since those of a measured profile are rough.
  const HotCurve curve(
      evenly_spaced(frequencies.front(), frequencies.back(),
                    frequencies.size() > 1 ? first_losses : 1),
      [&](double frequency) {
        HotRay ray = trace_hot(line, frequency, WithDelay::no);
        ray.value.real(0);
        return ray;
      },
      [](const HotRay& below, const HotRay& middle, const HotRay& above) {
        const double most = std::max({below.value.imag(), middle.value.imag(), above.value.imag()});
        return std::abs(below.value + above.value - 2.0 * middle.value) < 2e-3 + 0.03 * most;
      });
  CyclotronLoss found{frequencies, {}};
  for (const double frequency : frequencies) {
    const auto [below, above, fraction] = curve.gap_at(frequency);
    const HotRay& a = curve.knots()[below];
    const HotRay& b = curve.knots()[above];
    found.loss.push_back(
        a.is_known && b.is_known ? std::lerp(loss_of(a.value), loss_of(b.value), fraction) : NAN);
  }
  return found;
}

}  // namespace yeecho
