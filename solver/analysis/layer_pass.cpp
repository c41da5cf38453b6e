#include "solver/analysis/layer_pass.hpp"

#include <algorithm>

namespace yeecho {
namespace {

using Numbers = std::vector<double>;

/// A gap in the echoes is bridged if it spans less than this fraction of its frequency,
constexpr double widest_gap = 0.1;
/// and the delays at its ends differ by less than this fraction of their sum. A valley's differ
/// more.
constexpr double most_delay_step = 0.15;
/// Nor may the delay climb by that much over this fraction of the frequency below it.
constexpr double climb_width = 0.03;

/// Inside it, the delay is taken to be off by this fraction, plus half of that difference.
constexpr double gap_delay_error = 0.1;
/// Between a first fringe and the first echo, it is off by this fraction.
constexpr double fringe_delay_error = 0.3;

}  // namespace

LayerPass::LayerPass(const Echoes& of, const PlasmaSamples& plasma, std::optional<double> from,
                     std::vector<Flag> given)
    : echoes(of),
      edge(from),
      fringe(edge || plasma.electrons.cutoff != Cutoff::right ? std::nullopt : echoes.fringe),
      flags(std::move(given)),
      front_(plasma) {
  for (std::size_t k = 0; k < flags.size(); ++k) {
    if (flags[k] != Flag::good) continue;
    switch (start(front_, k, {}, 0)) {
      case Layers::Start::done:
        follow_from(k);
        return;
      case Layers::Start::no_cutoff:  // Nor has any higher frequency one.
        std::ranges::replace(flags, Flag::good, Flag::no_cutoff);
        break;
      case Layers::Start::other_cutoff:
        flags[k] = Flag::other_cutoff;
        break;
      case Layers::Start::impossible:
        flags[k] = Flag::inconsistent;
        if (edge) std::ranges::replace(flags, Flag::good, Flag::inconsistent);
    }
  }
}

/// `later` adds to the first delay, which decides the ramp behind an edge.
Layers::Start LayerPass::start(Layers& layers, std::size_t place, const Variation& variation,
                               double later) const {
  if (fringe) return layers.start_at_fringe(fringe->frequency + variation.fringe_shift);
  const double frequency = echoes.frequency[place];
  if (edge)
    return layers.start_blind(*edge + variation.start_shift, frequency,
                              echoes.delay[place] + later);
  // A variation must not lose a start that only just passed the tests.
  const Layers::Start started = layers.start_known(frequency, has_start());
  if (started == Layers::Start::done) layers.shift(variation.start_shift);
  return started;
}

bool LayerPass::can_bridge(std::size_t below, std::size_t above) const {
  const Numbers& frequency = echoes.frequency;
  const Numbers& delay = echoes.delay;
  const auto differ = [&](std::size_t high, std::size_t low) {
    return delay[high] - delay[low] >
           most_delay_step * (delay[high] + delay[low]) + echoes.chance_step();
  };
  if (frequency[above] > (1 + widest_gap) * frequency[below] || differ(above, below) ||
      differ(below, above))
    return false;
  // Delays that climb towards the gap are those of a wave that nears a peak of the density.
  for (std::size_t k = std::ranges::lower_bound(frequency, (1 - climb_width) * frequency[below]) -
                       frequency.begin();
       k < below; ++k) {
    if (flags[k] == Flag::good && differ(below, k)) return false;
  }
  return true;
}

void LayerPass::follow_from(std::size_t first) {
  places_ = {first};
  for (std::size_t k = first + 1; k < flags.size(); ++k) {
    if (flags[k] != Flag::good) continue;
    const std::size_t last = places_.back();
    // Turns that no delay accounts for are those of resonances, behind a peak of the density.
    const double allowed = 3 * pi + 2 * pi * (echoes.frequency[k] - echoes.frequency[last]) *
                                        std::max(echoes.delay[k], echoes.delay[last]);
    if (k > last + 1 ? !can_bridge(last, k) : echoes.phase[k] - echoes.phase[last] > allowed) break;
    places_.push_back(k);
  }
}

bool LayerPass::echo_ends() const {
  const std::size_t next = places_.back() + 1;
  return next < flags.size() && std::isfinite(echoes.phase[next]);
}

/// The phase across a gap is that of the mean delay at its ends.
std::vector<Sounding> LayerPass::soundings(const Numbers& phase, double gap_errors) const {
  std::vector<Sounding> all;
  for (std::size_t i = 0; i < places_.size(); ++i) {
    const std::size_t k = places_[i];
    Sounding next{echoes.frequency[k], 0, echoes.delay[k]};
    if (i > 0 && places_[i - 1] + 1 == k) {
      next.phase = all.back().phase + phase[k] - phase[k - 1];
    } else if (i > 0) {
      const Sounding& last = all.back();
      const double mean = (last.delay + next.delay) / 2;
      double error =
          gap_delay_error * mean + std::abs(last.delay - next.delay) / 2 + echoes.roughness / 2;
      // A clean signal has a phase across the gap too, and that may be the right one.
      const double own =
          (phase[k] - phase[places_[i - 1]]) / (2 * pi * (next.frequency - last.frequency));
      if (!echoes.probe) error = std::fmax(error, std::abs(own - mean));
      next.phase =
          last.phase + 2 * pi * (next.frequency - last.frequency) * (mean + gap_errors * error);
    }
    all.push_back(next);
  }
  return all;
}

std::vector<Knot> LayerPass::peeled(const Numbers& phase, const Variation& variation) const {
  std::vector<Sounding> all = soundings(phase, variation.gap_errors);
  const std::size_t first = places_.front();
  double later = 0;
  if (edge && all.size() > 1 && places_[1] == first + 1)
    later = (all[1].phase - echoes.phase[first + 1] + echoes.phase[first]) /
            (2 * pi * (all[1].frequency - all[0].frequency));

  const double band = echoes.frequency.back() - echoes.frequency.front();
  if (fringe) {  // The layers begin at that frequency.
    const double lowest = fringe->frequency + variation.fringe_shift;
    const auto kept = std::ranges::upper_bound(all.begin(), all.end() - 1, lowest + band / 1000, {},
                                               &Sounding::frequency);
    const Sounding origin{lowest,
                          kept->phase - 2 * pi * (kept->frequency - lowest) * kept->delay *
                                            (1 + variation.fringe_errors * fringe_delay_error),
                          kept->delay};
    all.insert(all.erase(all.begin(), kept), origin);
  }
  std::vector<Knot> knots = knots_of(all, band * variation.thicker);

  const bool starts_anew = variation.field_scale != 1 || variation.fringe_shift != 0 ||
                           variation.start_shift != 0 ||
                           (std::abs(later) > 1e-16 && !variation.is_across);
  Layers layers = starts_anew ? Layers(front_.plasma(), variation.field_scale) : front_;
  if (starts_anew && start(layers, first, variation, later) != Layers::Start::done) return knots;
  peel(variation.is_across ? layers.across_field() : layers, knots);
  return knots;
}

}  // namespace yeecho
