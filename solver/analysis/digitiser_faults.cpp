#include "solver/analysis/digitiser_faults.hpp"

#include <algorithm>
#include <numeric>

#include "solver/analysis/least_squares.hpp"
#include "solver/analysis/spectrum.hpp"

namespace yeecho {
namespace {

using Samples = std::vector<Complex>;

/// A spike has this many times the power of three quarters of the samples within `spike_reach` of
/// it, which noise never has.
constexpr double spike_power = 36;
constexpr std::ptrdiff_t spike_reach = 24;

/// A loud chirp has this many times the power of three quarters of its burst.
constexpr double loud_power = 25;

/// A baseline is a cubic spline with this many pieces across the band.
constexpr double baseline_pieces = 6;
/// The echo is too near to it if this fraction of the other power fits into three times as many.
constexpr double most_slow_power = 0.1;

/// Below this fraction of the power, it may be what leaks from the echo at the ends of the band.
constexpr double least_baseline = 1e-3;

/// The echo's power is taken in this many parts of the band.
constexpr std::size_t weight_parts = 16;

/// The sign of Q is judged in this many parts of the band.
constexpr std::size_t sign_parts = 8;

Complex mean_value(std::span<const Complex> values) {
  return std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
}

/// An echo leaks into what is estimated beside it, so a sample counts less where the echo is
/// strong.
std::vector<double> weights_beside_echo(const Chirps& chirps, const Samples& baseline) {
  const std::size_t count = chirps.frequency.count;
  std::vector<double> power(weight_parts);
  for (const Samples& row : chirps.rows) {
    const Complex mean = mean_value(row) - mean_value(baseline);
    for (std::size_t k = 0; k < count; ++k)
      power[k * weight_parts / count] += norm(row[k] - baseline[k] - mean);
  }
  const double least = 1e-3 * std::ranges::max(power) + 1e-300;
  const Axis parts{0.5, 1, weight_parts};
  std::vector<double> weights(count);
  for (std::size_t k = 0; k < count; ++k) {
    const double place = static_cast<double>(k * weight_parts) / static_cast<double>(count);
    weights[k] =
        least / (least + parts.interpolate(power, std::clamp(place, parts.low, parts.high())));
  }
  return weights;
}

Samples spline_through(const Samples& values, double pieces,
                       const std::vector<double>& weights = {}) {
  LinearFit fit(static_cast<std::size_t>(pieces) + 3);
  for (std::size_t k = 0; k < values.size(); ++k) {
    const double factor = weights.empty() ? 1 : std::sqrt(weights[k]);
    std::vector<LinearFit::Term> terms = spline_terms(k, values.size(), pieces);
    for (LinearFit::Term& term : terms) term.factor *= factor;
    fit.add(terms, factor * values[k]);
  }
  const Samples heights = fit.solve();
  Samples curve(values.size());
  for (std::size_t k = 0; k < curve.size(); ++k) {
    for (const auto& [unknown, factor] : spline_terms(k, values.size(), pieces))
      curve[k] += heights[unknown] * factor;
  }
  return curve;
}

double power_between(const Samples& a, const Samples& b) {
  return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0, std::plus(),
                               [](Complex u, Complex v) { return norm(u - v); });
}

/// Whether the samples foretell their next two, as those of white noise do not.
bool holds_an_echo(const Samples& values, const Samples& baseline) {
  std::array<Complex, 3> lagged{};
  for (std::size_t k = 2; k < values.size(); ++k) {
    for (std::size_t lag = 0; lag < lagged.size(); ++lag)
      lagged.at(lag) += (values[k] - baseline[k]) * conj(values[k - lag] - baseline[k - lag]);
  }
  return std::max(norm(lagged[1]), norm(lagged[2])) * static_cast<double>(values.size()) >
         12 * norm(lagged[0]);
}

/// In each part of the band, the power times exp(i phase) of the step from one sample to the next.
Samples steps_of(const Chirps& chirps) {
  Samples steps(sign_parts);
  for (const Samples& row : chirps.rows) {
    for (std::size_t k = 1; k < row.size(); ++k)
      steps[k * sign_parts / row.size()] += row[k] * conj(row[k - 1]);
  }
  return steps;
}

}  // namespace

std::vector<std::size_t> remove_spikes(Samples& samples) {
  if (std::ssize(samples) <= 2 * spike_reach) return {};
  const Complex mean = mean_value(samples);
  double power = 0;
  for (const Complex value : samples)
    power += norm(value - mean) / static_cast<double>(samples.size());
  std::vector<std::size_t> spikes;
  for (std::ptrdiff_t k = 0; k < std::ssize(samples); ++k) {
    // A spike that is no larger than this, against the whole chirp, does no harm.
    if (!(norm(samples[k] - mean) > 9 * power)) continue;
    const auto first = samples.begin() + std::clamp(k - spike_reach, std::ptrdiff_t{0},
                                                    std::ssize(samples) - 2 * spike_reach);
    Samples near(first, first + 2 * spike_reach);
    std::ranges::sort(near, {}, [&](Complex value) { return norm(value - mean); });
    near.resize(near.size() * 3 / 4);
    const Complex level = mean_value(near);
    double most = 0;
    for (const Complex value : near) most = std::max(most, norm(value - level));
    if (!(norm(samples[k] - level) > spike_power * most)) continue;
    samples[k] = level;
    spikes.push_back(k);
  }
  return spikes;
}

std::vector<std::size_t> remove_loud_chirps(std::vector<RecordedChirp>& chirps) {
  const auto power_of = [](const RecordedChirp& chirp) {
    return power_between(chirp.iq, Samples(chirp.iq.size(), mean_value(chirp.iq)));
  };
  std::vector<double> powers(chirps.size());
  std::ranges::transform(chirps, powers.begin(), power_of);
  std::ranges::sort(powers);
  const double most = loud_power * powers[powers.size() * 3 / 4 - (powers.size() > 2 ? 1 : 0)];
  std::vector<std::size_t> loud;
  if (!(powers.back() > most)) return loud;
  std::erase_if(chirps, [&](const RecordedChirp& chirp) {
    const bool is_loud = power_of(chirp) > most;
    if (is_loud) loud.push_back(chirp.number);
    return is_loud;
  });
  return loud;
}

std::optional<Samples> baseline_of(const Chirps& chirps) {
  // The chirps may have any phases, so the nearness of the echo is judged in one of them.
  const Samples& one = chirps.rows[chirps.rows.size() / 2];
  const Samples own = spline_through(one, baseline_pieces);
  if (!holds_an_echo(one, own) || power_between(spline_through(one, 3 * baseline_pieces), own) >
                                      most_slow_power * power_between(one, own))
    return std::nullopt;
  Samples mean(one.size());
  for (const Samples& row : chirps.rows) {
    for (std::size_t k = 0; k < row.size(); ++k)
      mean[k] += row[k] / static_cast<double>(chirps.rows.size());
  }
  Samples baseline = spline_through(
      mean, baseline_pieces, weights_beside_echo(chirps, spline_through(mean, baseline_pieces)));
  double excess = 0;
  for (std::size_t k = 0; const double taper : hann_window(one.size())) {
    excess += taper * taper * (norm(baseline[k]) - least_baseline * norm(one[k]));
    ++k;
  }
  if (excess < 0) baseline.clear();
  return baseline;
}

void remove_offsets(Chirps& chirps) {
  std::vector<double> taper = weights_beside_echo(chirps, Samples(chirps.frequency.count));
  // A taper keeps the echo from leaking at the ends of the band.
  std::ranges::transform(taper, hann_window(taper.size()), taper.begin(), std::multiplies());
  const double weight = std::reduce(taper.begin(), taper.end());
  for (Samples& row : chirps.rows) {
    const Complex mean =
        std::transform_reduce(row.begin(), row.end(), taper.begin(), Complex()) / weight;
    for (Complex& value : row) value -= mean;
  }
}

bool has_opposite_q(const Chirps& chirps, const Chirps* reference, const Instrument* instrument) {
  if (!chirps.has_q) return false;
  const Samples own = steps_of(chirps);
  const Axis& frequency = chirps.frequency;
  if (reference == nullptr && instrument != nullptr) {
    // Behind the known line, the echo has the shorter delay that is not negative.
    const Complex line = std::polar(
        1.0, 2 * pi * frequency.step * instrument->line_delay(frequency.at(frequency.count / 2)));
    const auto lateness = [&](Complex step) {
      return std::fmod(arg(step * conj(line)) + 2.02 * pi, 2 * pi);
    };
    return lateness(conj(mean_value(own))) < lateness(mean_value(own));
  }
  if (reference == nullptr) return mean_value(own).imag() < 0;

  // A beat may alias. But a plasma's echo comes before the wall's, and nears it as the frequency
  // rises.
  const Samples wall = steps_of(*reference);
  std::vector<double> lead(sign_parts);
  std::ranges::transform(wall, own, lead.begin(),
                         [](Complex a, Complex b) { return arg(a * conj(b)); });
  for (const double sign : {1, -1}) {
    if (std::ranges::all_of(lead, [&](double value) { return sign * value > 0; }) &&
        std::ranges::is_sorted(std::array{lead[6] + lead[7], lead[3] + lead[4], lead[0] + lead[1]},
                               {}, [&](double value) { return sign * value; }))
      return sign < 0;
  }
  // The reference comes from the same mixer, and has less noise.
  return mean_value(wall).imag() < 0;
}

}  // namespace yeecho
