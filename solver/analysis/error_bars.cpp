#include "solver/analysis/error_bars.hpp"

#include <numeric>

namespace yeecho {
namespace {

using Numbers = std::vector<double>;

/// An assumed edge is taken to be off by this many metres.
constexpr double edge_error = 0.01;
/// No cutoff is placed to better than this many metres. That allows for an oblique or hot plasma.
constexpr double least_place_error = 1e-4;
/// The cutoffs are taken to move by at least this fraction of what the place of the first fringe
/// does.
constexpr double least_fringe_fraction = 0.3;
/// The known density is compared with the profile over so many times the analysis's blur.
constexpr double start_blurs = 4;
/// A mismatch there counts as far as it exceeds this many times its own scatter.
constexpr double start_margin = 1.5;
/// Turbulence that scatters one chirp's cutoff by s biases the mean by s² over this length,
constexpr double bias_length = 4e-3;
/// and by at most so many times s. Both are from simulated bursts with up to 3% of turbulence.
constexpr double most_turbulence_bias = 3;
/// The echo may be later than its ridge by this fraction of the lateness of its power.
constexpr double late_fraction = 0.7;

/// A plateau is the depth that the cutoff gains within this fraction of the frequency,
constexpr double plateau_width = 0.03;
/// beyond so many times what it gains within the neighbouring ones.
constexpr double plateau_margin = 1.2;
/// The refractive index that a valley of that depth is taken to have.
constexpr double valley_index = 0.6;

/// The delays within so many Hz above a first fringe
constexpr double first_echoes = 0.7e9;
/// are at least this fraction of those that follow, even in fading.
constexpr double least_first_delay = 0.7;

class Variants {
 public:
  Variants(const LayerPass& pass, std::span<const Knot> knots) : pass_(pass), knots_(knots) {}

  /// How far each cutoff moves. It is 0 where the variation has none.
  [[nodiscard]] Numbers shift(const Variation& variation, const Numbers* phase = nullptr) const {
    const std::vector<Knot> other =
        pass_.peeled(phase != nullptr ? *phase : pass_.echoes.phase, variation);
    Numbers shifts(knots_.size());
    for (std::size_t k = 0; k < shifts.size(); ++k) {
      const double moved = knot_at(other, knots_[k].frequency).x - knots_[k].x;
      shifts[k] = std::isfinite(moved) ? moved : k > 0 ? shifts[k - 1] : 0;
    }
    return shifts;
  }

 private:
  const LayerPass& pass_;
  std::span<const Knot> knots_;
};

/// The known density is taken to be as far off in front of the first cutoff as it is just behind.
/// `response` is how far the cutoffs move when it is moved by a metre.
double mismatch_of_start(const LayerPass& pass, std::span<const Knot> knots, const Numbers& x,
                         const Numbers& response, const Numbers& errors) {
  const PlasmaSamples& plasma = pass.front().plasma();
  const double highest = knots.front().frequency + start_blurs * pass.echoes.probe->blur;
  double projection = 0, error = 0, norm = 0;
  std::size_t node = std::ranges::lower_bound(plasma.x, pass.front().x()) - plasma.x.begin();
  for (std::size_t k = 1; k < knots.size() && knots[k].frequency < highest; ++k) {
    const auto excess = [&](std::size_t i) {
      return plasma.density[i] - pass.front().reflecting_density(plasma.x[i], knots[k].frequency);
    };
    while (node < plasma.x.size() && excess(node) < 0) ++node;
    if (node == 0 || node == plasma.x.size()) break;
    const double known = std::lerp(plasma.x[node - 1], plasma.x[node],
                                   excess(node - 1) / (excess(node - 1) - excess(node)));
    const double seen = 1 - response[k];
    projection += seen * (x[k] - known);
    error += std::abs(seen) * errors[k];
    norm += seen * seen;
  }
  if (norm == 0) return 0;
  const double square = projection * projection - std::pow(start_margin * error, 2);
  return std::copysign(std::sqrt(std::max(square, 0.0)) / norm, projection);
}

/// Eddies in front of a cutoff reflect first, which brings the mean echo forward.
Numbers turbulence_bias(const LayerPass& pass, std::span<const Knot> knots,
                        const Smoother& smoother, const Numbers& scatter) {
  const Echoes& echoes = pass.echoes;
  const std::size_t count = knots.size();
  Numbers noise = positions_of(pass.peeled(echoes.with_more_noise), count);
  for (std::size_t k = 0; k < count; ++k) noise[k] -= knots[k].x;
  noise = smoother.envelope(smoother.smoothed(noise));
  Numbers bias(count);

  for (std::size_t k = 0; k < count; ++k) {
    const double of_one = std::sqrt(static_cast<double>(echoes.chirps) *
                                    std::max(scatter[k] * scatter[k] - noise[k] * noise[k], 0.0));
    bias[k] = of_one * std::min(of_one / bias_length, most_turbulence_bias);
  }
  return bias;
}

/// The wave is slowest just above a first fringe. If it comes back early there instead, it was
/// reflected by plasma at the antenna. This is how far that doubt goes, from 0 to 1.
double doubt_of_gap(const Echoes& echoes, double fringe) {
  const auto mean_delay = [&](double from, double to) {
    double sum = 0, count = 0;
    for (std::size_t k = 0; k < echoes.flag.size(); ++k) {
      const double above = echoes.frequency[k] - fringe;
      if (echoes.flag[k] != Flag::good || above < from || above >= to) continue;
      sum += echoes.delay[k];
      ++count;
    }
    return sum / count;
  };
  const double ratio =
      mean_delay(0, first_echoes) / mean_delay(1.5 * first_echoes, 3 * first_echoes);
  return std::isfinite(ratio) ? std::clamp(2 * (least_first_delay - ratio), 0.0, 1.0) : 0;
}

/// A plateau of the profile may hide a valley. Each of its resonances turns the phase once, within
/// too narrow a band to be seen. This gives the phase that may be missing at each frequency.
Numbers hidden_phase(const Echoes& echoes, std::span<const Knot> knots, const Numbers& x) {
  std::vector<Knot> profile(knots.begin(), knots.end());
  for (std::size_t k = 0; const double place : never_falling(x)) profile[k++].x = place;
  Numbers phase;
  phase.reserve(echoes.frequency.size());
  double sum = 0, last = 0;
  for (const double frequency : echoes.frequency) {
    const double width = std::max(plateau_width * frequency, echoes.probe ? echoes.probe->blur : 0);
    const auto depth_around = [&](double middle) {
      return knot_at(profile, middle + width / 2).x - knot_at(profile, middle - width / 2).x;
    };
    const bool is_inner = frequency - 1.5 * width > knots.front().frequency &&
                          frequency + 1.5 * width < knots.back().frequency;
    const double plateau =
        depth_around(frequency) -
        plateau_margin * std::max(depth_around(frequency - width), depth_around(frequency + width));
    const double own =
        is_inner ? 4 * pi * frequency / speed_of_light * valley_index * std::max(plateau, 0.0) : 0;
    sum += std::max(own - last, 0.0);
    last = own;
    phase.push_back(sum);
  }
  return phase;
}

}  // namespace

Numbers scatter_of(const LayerPass& pass, const Smoother& smoother, std::size_t count) {
  std::vector<Numbers> places;
  places.reserve(pass.echoes.replicates.size());
  for (const Numbers& phase : pass.echoes.replicates)
    places.push_back(smoother.smoothed(positions_of(pass.peeled(phase), count)));
  // A jackknife's variance is itself noisy. Where it is below that of its neighbours, theirs
  // counts.
  Numbers scatter = jackknife_errors(places, count);
  std::ranges::transform(scatter, smoother.envelope(scatter), scatter.begin(),
                         [](double a, double b) { return std::max(a, b); });
  return scatter;
}

ErrorBars error_bars(const LayerPass& pass, std::span<const Knot> knots, const Smoother& smoother,
                     const Numbers& x, Numbers scatter, double field_error) {
  const std::size_t count = knots.size();
  scatter.resize(count);
  ErrorBars bars{std::move(scatter), Numbers(count), Numbers(count)};
  const auto add = [&](Numbers& errors, const Numbers& shifts, double factor = 1) {
    for (std::size_t k = 0; k < count; ++k) errors[k] = std::hypot(errors[k], factor * shifts[k]);
  };
  const Variants variants(pass, knots);
  const PlasmaSamples& plasma = pass.front().plasma();
  if (!pass.echoes.with_more_noise.empty())
    add(bars.assumed, turbulence_bias(pass, knots, smoother, bars.scatter));
  add(bars.assumed, Numbers(count, least_place_error));
  const auto shift_by = [&](Numbers gain) {
    if (gain.empty() || !(gain.back() > 0)) return Numbers(count);
    std::ranges::transform(gain, pass.echoes.phase, gain.begin(), std::plus());
    return variants.shift({}, &gain);
  };
  add(bars.assumed, shift_by(pass.echoes.late_phase), late_fraction);
  add(bars.assumed, shift_by(hidden_phase(pass.echoes, knots, x)));
  const Numbers drift = shift_by(pass.echoes.drift_phase);
  add(bars.assumed, drift);
  bars.drift = std::ranges::max(drift);
  if (pass.has_gaps()) add(bars.assumed, variants.shift({.gap_errors = 1}));

  // A fringe below the antenna's cyclotron frequency has no place, so it is varied in the highest
  // field that gives it one.
  const double at_antenna = plasma.local(0).wc_size() / (2 * pi);
  const double scale = pass.fringe ? std::min(pass.fringe->frequency / at_antenna, 1.0) : 1;
  const Numbers in_that_field = scale < 1 ? variants.shift({.field_scale = scale}) : Numbers(count);
  const auto from_there = [&](Variation variation) {
    variation.field_scale *= scale;
    Numbers shifts = variants.shift(variation);
    std::ranges::transform(shifts, in_that_field, shifts.begin(), std::minus());
    return shifts;
  };
  if (plasma.electrons.cutoff != Cutoff::o) {
    // Less field keeps a fringe inside the grid, and a small step keeps a known start.
    constexpr double step = 1e-3;
    bars.field_shift = from_there({.field_scale = 1 - step});
    for (double& shift : bars.field_shift) shift *= -0.01 / step;
    add(bars.assumed, bars.field_shift, std::hypot(field_error, 1 - scale) / 0.01);
  }
  if (const auto& fringe = pass.fringe) {
    if (at_antenna > fringe->frequency + 2 * fringe->error) bars.field_excess = 1 / scale - 1;
    const Numbers later = from_there({.fringe_shift = fringe->error});
    const double varying = fringe->scatter / fringe->error;
    add(bars.scatter, later, varying);
    add(bars.assumed, later, std::sqrt(1 - varying * varying));
    add(bars.assumed, Numbers(count, later.front()), least_fringe_fraction);
    add(bars.assumed, from_there({.fringe_errors = 1}));
    add(bars.assumed, Numbers(count, knots.front().x),
        doubt_of_gap(pass.echoes, fringe->frequency));
  } else if (pass.edge) {
    add(bars.assumed,
        variants.shift({.start_shift = *pass.edge < edge_error ? edge_error : -edge_error}));
  } else if (pass.echoes.probe) {
    constexpr double step = 1e-4;
    Numbers response = variants.shift({.start_shift = step});
    for (double& value : response) value /= step;
    Numbers errors = bars.assumed;
    add(errors, bars.scatter);
    bars.start_shift = mismatch_of_start(pass, knots, x, response, errors);
    add(bars.assumed, response, bars.start_shift);
  }
  return bars;
}

}  // namespace yeecho
