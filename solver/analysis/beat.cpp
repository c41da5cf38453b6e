#include "solver/analysis/beat.hpp"

#include <algorithm>
#include <bit>
#include <cassert>
#include <cmath>

#include "solver/analysis/spectrum.hpp"
#include "solver/core/constants.hpp"
#include "solver/core/spacing.hpp"

namespace yeecho {
namespace {

constexpr std::size_t frequency_count = 201;
/// The receiver's own error is a few times smaller.
constexpr double faintest_beat = 1e-3;

/// The echo that one sample holds.
struct Arrival {
  std::size_t sample;
  double frequency;
  double delay;
  double phase;
};

}  // namespace

Beat::Beat(const Reception& reception)
    : channel_(reception.channels.front()),
      interval_((reception.time.back() - reception.time.front()) /
                static_cast<double>(reception.time.size() - 1)),
      rate_((channel_.frequency.back() - channel_.frequency.front()) /
            (reception.time.back() - reception.time.front())) {
  assert(reception.time.size() >= 3);
  const auto [low, high] = std::minmax(channel_.frequency.front(), channel_.frequency.back());
  frequencies_ = evenly_spaced(low, high, frequency_count);
}

/// While f is being launched, f' = f - rate × delay arrives, and by stationary phase the beat's
/// phase is psi = phase(f') + pi rate delay², with d psi/dt = 2 pi rate delay.
Reflection Beat::reflection(double full_echo) const {
  const std::vector<double> psi = unwrapped_phase(channel_.co);
  const std::size_t last = psi.size() - 1;
  // Each slope spans one step of the frequencies, which averages the receiver's error away.
  const std::size_t reach = std::max<std::size_t>(last / (2 * (frequency_count - 1)), 1);
  std::vector<Arrival> arrivals;
  for (std::size_t k = 0; k <= last; k += k < last ? std::min(reach, last - k) : 1) {
    // The slope of a parabola through three samples, which at the ends lie to one side.
    const std::size_t middle = std::clamp(k, reach, last - reach);
    const auto span = static_cast<double>(reach);
    const double offset = (static_cast<double>(k) - static_cast<double>(middle)) / span;
    const double before = psi[middle] - psi[middle - reach];
    const double after = psi[middle + reach] - psi[middle];
    const double delay =
        ((after + before) / 2 + offset * (after - before)) / (2 * pi * rate_ * span * interval_);
    const double frequency = channel_.frequency[k] - rate_ * delay;
    if (std::abs(channel_.co[k]) < faintest_beat * full_echo) continue;
    if (!arrivals.empty() && (frequency - arrivals.back().frequency) * rate_ <= 0) continue;
    arrivals.push_back({k, frequency, delay, psi[k] - pi * rate_ * delay * delay});
  }
  if (rate_ < 0) std::ranges::reverse(arrivals);

  const std::vector<double> unknown(frequency_count, NAN);
  const std::vector<Complex> no_echo(frequency_count, {NAN, NAN});
  Reflection reflection{frequencies_, no_echo, no_echo, unknown, unknown};
  for (std::size_t i = 0; i < frequency_count; ++i) {
    const double frequency = frequencies_[i];
    const auto above = std::ranges::upper_bound(arrivals, frequency, {}, &Arrival::frequency);
    if (above == arrivals.begin() || above == arrivals.end()) continue;
    const Arrival& a = above[-1];
    const Arrival& b = above[0];
    if (std::max(a.sample, b.sample) - std::min(a.sample, b.sample) > 8 * reach) continue;
    const double fraction = (frequency - a.frequency) / (b.frequency - a.frequency);
    const double phase = std::lerp(a.phase + pi * a.delay * (frequency - a.frequency),
                                   b.phase + pi * b.delay * (frequency - b.frequency), fraction);
    const double amplitude =
        std::lerp(std::abs(channel_.co[a.sample]), std::abs(channel_.co[b.sample]), fraction);
    const std::size_t nearest = (fraction < 0.5 ? a : b).sample;
    reflection.phase[i] = phase;
    reflection.group_delay[i] = std::lerp(a.delay, b.delay, fraction);
    reflection.co[i] = std::polar(amplitude, phase);
    reflection.cross[i] = reflection.co[i] * channel_.cross[nearest] / channel_.co[nearest];
  }
  return reflection;
}

Spectrogram Beat::spectrogram(double longest_delay) const {
  const std::size_t samples = channel_.co.size();
  // A twelfth of the band balances the window's own blur against the delay's change within it.
  const std::size_t reach = std::max<std::size_t>(samples / 24, 4);
  const std::vector<double> window = hann_window(2 * reach + 1);
  const std::size_t bins = std::bit_ceil(4 * window.size());
  const double step = 1 / (static_cast<double>(bins) * interval_ * std::abs(rate_));
  const auto delays =
      static_cast<std::size_t>(std::min(longest_delay / step + 2, static_cast<double>(bins) / 2));

  // Against the frequency being launched, in the order of time.
  constexpr std::size_t last = frequency_count - 1;
  std::vector<double> launched(frequency_count * delays);
  for (std::size_t column = 0; column <= last; ++column) {
    const std::size_t centre = (column * (samples - 1) + last / 2) / last;
    std::vector<Complex> piece(bins);
    double weight = 0;
    for (std::size_t k = 0; k < window.size(); ++k) {
      if (centre + k < reach || centre + k - reach >= samples) continue;
      piece[k] = window[k] * channel_.co[centre + k - reach];
      weight += window[k];
    }
    const auto lines = fft(piece, rate_ > 0 ? Exponent::minus : Exponent::plus);
    for (std::size_t d = 0; d < delays; ++d) {
      launched[column * delays + d] = std::norm(lines[d] / weight);
    }
  }

  const double spacing = (frequencies_.back() - frequencies_.front()) / last;
  Spectrogram result{{frequencies_.front(), spacing, frequency_count},
                     {0, step, delays},
                     std::vector<double>(launched.size()),
                     {}};
  const double column_time = interval_ * static_cast<double>(samples - 1) / last;
  for (std::size_t d = 0; d < delays; ++d) {
    const double shift = result.delay.at(d) / column_time;
    const auto whole = static_cast<std::size_t>(shift);
    for (std::size_t column = 0; column + whole < last; ++column) {
      const double* early = &launched[(column + whole) * delays + d];
      result.power[(rate_ > 0 ? column : last - column) * delays + d] =
          std::lerp(early[0], early[delays], shift - static_cast<double>(whole));
    }
  }
  return result;
}

}  // namespace yeecho
