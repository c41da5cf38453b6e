#include "solver/signal/frozen/delaying.hpp"

#include "solver/signal/sampling.hpp"

namespace yeecho::frozen {
namespace {

/// The terms of first order that a line leaves of one component of an echo.
class FirstOrder {
 public:
  FirstOrder(const MomentSpectrum& spectrum, Path path, std::size_t channel, Component component,
             const std::vector<Complex>& values)
      : spectrum_(spectrum),
        moments_(spectrum.moments),
        path_(path),
        channel_(channel),
        component_(component),
        values_(values) {}

  [[nodiscard]] std::vector<Complex> of_fitted(const Delay& line) const {
    return left_by(line, spectrum_.of([&](std::size_t k) { return launched_slope(k); }));
  }

  /// What the static line leaves of a chirp's delays is half the delay times dR/dt. Taken from
  /// dR/dw it is a small difference, which would magnify a late echo that still aliases.
  [[nodiscard]] std::vector<Complex> of_static(const Delay& line) const {
    if (!moments_.has_drift())
      return left_by(line,
                     spectrum_.of([&](std::size_t k) { return launched_slope(k) + fade(k); }));
    std::vector<Complex> left = spectrum_.of([&](std::size_t k) {
      return moments_.envelope(moments_.time(k)) * moments_.drift(k, path_, component_);
    });
    for (std::size_t k = 0; k < left.size(); ++k) left[k] *= line.at(spectrum_.bins[k].offset) / 2;
    return left;
  }

 private:
  [[nodiscard]] const Outgoing& wave(std::size_t k) const {
    return moments_.solution(k, channel_).*path_;
  }
  [[nodiscard]] Complex launched_slope(std::size_t k) const {
    return moments_.envelope(moments_.time(k)) * (wave(k).slope.*component_);
  }

  /// What a chirp's fade adds to dR/dw, if it is counted as a taper in frequency.
  [[nodiscard]] Complex fade(std::size_t k) const {
    const double step = (moments_.time(1) - moments_.time(0)) / 100;
    return (moments_.envelope(moments_.time(k) + step) -
            moments_.envelope(moments_.time(k) - step)) /
           (4 * pi * moments_.setup.tones[channel_].rate * step) * (wave(k).value.*component_);
  }

  [[nodiscard]] std::vector<Complex> left_by(const Delay& line, std::vector<Complex> slopes) const {
    for (std::size_t k = 0; k < slopes.size(); ++k) {
      const double offset = spectrum_.bins[k].offset;
      slopes[k] = -pi * offset * (slopes[k] - Complex(0, line.at(offset)) * values_[k]);
    }
    return slopes;
  }

  const MomentSpectrum& spectrum_;
  const Moments& moments_;
  Path path_;
  std::size_t channel_;
  Component component_;
  const std::vector<Complex>& values_;
};

double most_heard(const MomentSpectrum& spectrum, const std::vector<Complex>& term) {
  return spectrum.most_power(spectrum.in_time([&](std::size_t k, const MomentSpectrum::Bin& bin) {
    return bin.kept * bin.gain * term[k];
  }));
}

}  // namespace

Delay typical_delay(const Moments& moments, Path path, std::size_t channel) {
  const ToneSetup& setup = moments.setup;
  const double slope = setup.tones[channel].rate;
  if (!setup.is_changing) return {0, 0, 1 / slope};
  const double longest = longest_wait(setup.solver.experiment(), HUGE_VAL);
  const double per_radian = setup.rate * static_cast<double>(moments.oversampling) / (2 * pi);
  double weight = 0, delay = 0, offset = 0, product = 0, square = 0;
  for (std::size_t k = 0; k + 1 < moments.count; ++k) {
    const Outgoing& wave = moments.solution(k, channel).*path;
    const double power = norm(wave.value.co);
    const double own_delay = std::clamp(wave.group_delay(), -longest, longest);
    const double own_offset =
        slope == 0 ? 0
                   : per_radian * std::arg((moments.solution(k + 1, channel).*path).value.co *
                                           conj(wave.value.co));
    weight += power;
    delay += power * own_delay;
    offset += power * own_offset;
    product += power * own_delay * own_offset;
    square += power * own_offset * own_offset;
  }
  if (weight == 0) return {};
  const double mean = std::max(delay / weight, 0.0);
  const double spread = square - offset * offset / weight;
  if (!(spread > 0)) return {mean, mean, 0};
  const double fraction =
      std::clamp(slope * (product - delay * offset / weight) / spread, 0.0, 1.0);
  return {mean, mean - fraction / slope * offset / weight, fraction / slope};
}

Complex delay_factor(const Moments& moments, const Delay& delay, double offset) {
  const double late = delay.at(offset);
  return std::polar(std::exp(moments.damping * late), -pi * offset * late);
}

std::vector<Complex> delay_factors(const MomentSpectrum& spectrum, const Delay& delay) {
  std::vector<Complex> factors(spectrum.bins.size());
  for (std::size_t k = 0; k < factors.size(); ++k) {
    const MomentSpectrum::Bin& bin = spectrum.bins[k];
    if (bin.gain != 0)
      factors[k] = delay_factor(spectrum.moments, delay, bin.offset) * (bin.kept * bin.gain);
  }
  return factors;
}

DelayedEcho delayed_echo(const MomentSpectrum& spectrum, Path path, std::size_t channel,
                         Component component, const Delay& typical) {
  const Moments& moments = spectrum.moments;
  DelayedEcho echo{.delay = typical,
                   .values = spectrum.of([&](std::size_t k) {
                     return moments.envelope(moments.time(k)) *
                            ((moments.solution(k, channel).*path).value.*component);
                   }),
                   .rest = std::vector<Complex>(spectrum.bins.size()),
                   .factor = {}};
  if (moments.setup.is_changing) {
    const FirstOrder first_order(spectrum, path, channel, component, echo.values);
    echo.rest = first_order.of_fitted(typical);
    if (const double slope = moments.setup.tones[channel].rate; slope != 0) {
      // Echoes that interfere spoil the fitted line. In a slow plasma the static one leaves less.
      const Delay still{typical.mean, 0, 1 / slope};
      std::vector<Complex> left = first_order.of_static(still);
      if (moments.damping != 0 || most_heard(spectrum, left) < most_heard(spectrum, echo.rest)) {
        echo.delay = still;
        echo.rest = std::move(left);
      }
    }
  }
  echo.factor = delay_factors(spectrum, echo.delay);
  return echo;
}

}  // namespace yeecho::frozen
