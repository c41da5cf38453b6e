#include "solver/analysis/peeling.hpp"

#include <algorithm>

namespace yeecho {
namespace {

/// A cutoff retreats if it does so by half a wavelength plus this many times its error.
constexpr double retreat_margin = 3;
/// This fraction of the frequency below a leap, the wave already feels what lies behind it.
constexpr double tunnelled_fraction = 0.006;

/// How far past its cutoff the wave feels a wall: 1.5 Airy lengths of the mean slope since `first`.
double reach(const Knot& first, const Knot& knot) {
  const double scale = (knot.x - first.x) / (2 * std::log(knot.frequency / first.frequency));
  return std::fmax(1.5 * std::cbrt(scale * std::pow(knot.half_wavelength() / pi, 2)),
                   knot.half_wavelength());
}

/// Whether the layers in front of knot `end` are about as thick as those before them, and so are no
/// leap.
bool is_steady(const std::vector<Knot>& knots, std::size_t end) {
  constexpr std::size_t last = 5;
  constexpr std::size_t earlier = 20;
  constexpr double most_growth = 1.5;
  if (end <= last + earlier) return false;
  const double between = knots[end - 1 - last].x;
  return (knots[end - 1].x - between) / last <
         most_growth * (between - knots[end - 1 - last - earlier].x) / earlier;
}

}  // namespace

std::vector<Knot> knots_of(const std::vector<Sounding>& soundings, double band) {
  std::vector<Knot> knots{{soundings.front().frequency, soundings.front().phase}};
  const Sounding* a = &soundings.front();
  for (const Sounding& b : std::span(soundings).subspan(1)) {
    const double gap = b.frequency - a->frequency;
    if (gap < band / 1000 && &b != &soundings.back()) continue;
    const auto pieces = static_cast<int>(std::ceil(gap / band * 199));
    const double rise = b.phase - a->phase;
    for (int piece = 1; piece < pieces; ++piece) {
      const double s = static_cast<double>(piece) / pieces;
      const double bow = 2 * pi * gap * ((1 - s) * a->delay - s * b.delay) - (1 - 2 * s) * rise;
      knots.push_back({a->frequency + s * gap, a->phase + s * rise + s * (1 - s) * bow});
    }
    knots.push_back({b.frequency, b.phase});
    a = &b;
  }
  return knots;
}

void peel(Layers layers, std::vector<Knot>& knots) {
  const auto wavenumber = [](const Knot& knot) { return 2 * pi * knot.frequency / speed_of_light; };
  const double origin =
      knots.front().phase - 2 * wavenumber(knots.front()) * layers.path(knots.front().frequency);
  for (Knot& knot : knots) {
    const double path = (knot.phase - origin) / (2 * wavenumber(knot));
    if (layers.meets_other_cutoff(knot.frequency)) return;
    if (&knot != &knots.front()) knot.fall = std::max(layers.gap_to(knot.frequency), 0.0);
    if (&knot != &knots.front() && !layers.add(knot.frequency, path)) return;
    knot.x = layers.x();
    knot.density = layers.density();
  }
}

Knot knot_at(const std::vector<Knot>& knots, double frequency) {
  const auto above = std::ranges::lower_bound(knots, frequency, {}, &Knot::frequency);
  if (above == knots.begin()) return knots.front();
  if (above == knots.end()) return knots.back();
  const Knot& a = above[-1];
  const Knot& b = above[0];
  const auto between = [&](double Knot::* part) {
    return std::lerp(a.*part, b.*part, (frequency - a.frequency) / (b.frequency - a.frequency));
  };
  return {frequency, between(&Knot::phase), between(&Knot::x), between(&Knot::density),
          between(&Knot::x_error)};
}

SoundKnots check_knots(const std::vector<Knot>& knots, double length, FarEnd far_end,
                       bool echo_ends) {
  const std::size_t count = knots.size();
  SoundKnots checked{count, count};
  double deepest = 0;
  for (std::size_t k = 0; k < count && checked.sound == count; ++k) {
    const double slack =
        knots[k].half_wavelength() + std::fmax(retreat_margin * knots[k].x_error, 0);
    if (far_end == FarEnd::wall && knots[k].x > length - reach(knots.front(), knots[k])) {
      checked = {k, count, Flag::no_cutoff};
    } else if (!(knots[k].x <= length + knots[k].half_wavelength())) {
      if (std::isfinite(knots[k].x) && is_steady(knots, k + 1)) return {k, count, Flag::no_cutoff};
      checked = {k, k + 1};
    } else if (knots[k].x < deepest - slack) {
      std::size_t end = k + 1;
      while (end < count && knots[end].x < knots[end - 1].x) ++end;
      checked = {1, end};
      while (checked.sound < k && knots[checked.sound].x < knots[k].x) ++checked.sound;
    }
    deepest = std::max(deepest, knots[k].x);
  }
  if (checked.sound == count && is_steady(knots, count)) return checked;
  // The leap begins before the peak, as the wave tunnels, and may pause between resonances.
  for (std::size_t end = checked.sound; (checked.sound < count || echo_ends) && end > 1; --end) {
    const Knot& last = knots[end - 1];
    if (last.frequency < (1 - valley_span) * knots[checked.sound - 1].frequency) break;
    if (last.x - knots[end - 2].x >= last.half_wavelength()) checked.sound = end - 1;
  }
  if (checked.fault != Flag::inconsistent || checked.sound == count || checked.sound == 0)
    return checked;
  const double highest = (1 - tunnelled_fraction) * knots[checked.sound - 1].frequency;
  while (checked.sound > 1 && knots[checked.sound - 1].frequency > highest) --checked.sound;
  return checked;
}

}  // namespace yeecho
