#include "solver/signal/frozen/tone_block.hpp"

#include <bit>

#include "solver/core/fft.hpp"
#include "solver/signal/iq_receiver.hpp"
#include "solver/signal/sampling.hpp"

namespace yeecho::frozen {
namespace {

/// An echo with less power than this counts as if it had this much.
constexpr double faint_power = 0.01;

using Component = Complex Response::*;

/// A stretch of samples with its margins, solved at one oversampling.
class Block {
 public:
  Block(const ToneSetup& setup, const Stretch& stretch, std::size_t oversampling,
        const Progress& progress)
      : setup_(setup),
        moments_(setup, stretch, oversampling, progress),
        estimator_(moments_, progress.part(1, 1)),
        size_(std::bit_ceil(moments_.count)) {
    for (std::size_t bin = 0; bin < size_; ++bin) {
      const double fraction =
          static_cast<double>(bin) / static_cast<double>(size_) - (2 * bin < size_ ? 0 : 1);
      const double offset = fraction * static_cast<double>(oversampling);
      bins_.push_back({offset * setup.rate,
                       std::erfc((std::abs(fraction) - edge_centre) / edge_width) / 2,
                       IqReceiver::gain(offset)});
    }
  }

  /// Writes the stretch's samples, from `place` on, and raises their errors.
  void filter(Path path, Reception& reception, std::size_t place,
              std::span<SampleErrors> errors) const {
    for (std::size_t index = 0; index < reception.channels.size(); ++index) {
      Channel& channel = reception.channels[index];
      const Delay delay = typical_delay(path, index);
      filter(path, index, &Response::co, delay, std::span(channel.co).subspan(place), errors);
      filter(path, index, &Response::cross, delay, std::span(channel.cross).subspan(place), errors);
      estimator_.add_errors(path, index, delay.mean, errors);
    }
  }

 private:
  struct Bin {
    double offset;  ///< In Hz.
    double kept;
    double gain;  ///< Of the receiver.
  };

  /// The delay to be expected of the part of an echo that is shifted by some Hz.
  struct Delay {
    double mean = 0;
    double unshifted = 0;
    double per_hertz = 0;

    [[nodiscard]] double at(double offset) const { return unshifted + per_hertz * offset; }
  };

  /// In a static plasma a chirp's beat is its slope times the delay, and nothing else shifts the
  /// echo. A changing plasma shifts it too, so there the line is fitted.
  [[nodiscard]] Delay typical_delay(Path path, std::size_t channel) const {
    const double slope = setup_.tones[channel].rate;
    if (!setup_.is_changing) return {0, 0, 1 / slope};
    const double longest = longest_wait(setup_.solver.experiment(), HUGE_VAL);
    const double per_radian = setup_.rate * static_cast<double>(moments_.oversampling) / (2 * pi);
    double weight = 0, delay = 0, offset = 0, product = 0, square = 0;
    for (std::size_t k = 0; k + 1 < moments_.count; ++k) {
      const Outgoing& wave = moments_.solution(k, channel).*path;
      const double power = norm(wave.value.co);
      const double own_delay = std::clamp(wave.group_delay(), -longest, longest);
      const double own_offset =
          slope == 0 ? 0
                     : per_radian * std::arg((moments_.solution(k + 1, channel).*path).value.co *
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

  /// A chirp's slopes dR/dw, with its fade counted as a taper in frequency.
  [[nodiscard]] std::vector<Complex> with_fade(std::vector<Complex> slopes, Path path,
                                               Component component) const {
    const double step = (moments_.time(1) - moments_.time(0)) / 100;
    for (std::size_t k = 0; k < moments_.count; ++k)
      slopes[k] += (moments_.envelope(moments_.time(k) + step) -
                    moments_.envelope(moments_.time(k) - step)) /
                   (4 * pi * setup_.tones.front().rate * step) *
                   ((moments_.solution(k, 0).*path).value.*component);
    return slopes;
  }

  /// What the static line leaves of a chirp's delays is half the delay times dR/dt. Taken from
  /// dR/dw it is a small difference, which would magnify a late echo that still aliases.
  [[nodiscard]] std::vector<Complex> left_by_drift(Path path, Component component,
                                                   const Delay& still) const {
    std::vector<Complex> left(size_);
    for (std::size_t k = 0; k < moments_.count; ++k)
      left[k] = moments_.envelope(moments_.time(k)) * moments_.drift(k, path, component);
    left = fft(left, Exponent::minus);
    for (std::size_t k = 0; k < size_; ++k) left[k] *= still.at(bins_[k].offset) / 2;
    return left;
  }

  /// Of a signal on the moments, at the stretch's samples.
  [[nodiscard]] double most_power(const std::vector<Complex>& signal) const {
    double most = 0;
    for (std::size_t sample = 0; sample < moments_.stretch.count; ++sample)
      most = std::max(most, norm(signal[moments_.moment_of(sample)]));
    return most;
  }

  /// A part of the frozen response R that has the delay tau is received half of that later. For a
  /// part that is shifted by f, this is the factor exp(-i pi f tau). It is applied in full for the
  /// expected delay, and to first order for the rest, which dR/dw = i tau R tells.
  void filter(Path path, std::size_t channel, Component component, Delay delay,
              std::span<Complex> samples, std::span<SampleErrors> errors) const {
    std::vector<Complex> values(size_);
    std::vector<Complex> rest(size_);
    for (std::size_t k = 0; k < moments_.count; ++k) {
      const Outgoing& wave = moments_.solution(k, channel).*path;
      const double launched = moments_.envelope(moments_.time(k));
      values[k] = launched * (wave.value.*component);
      rest[k] = launched * (wave.slope.*component);
    }
    if (std::ranges::all_of(values, [](Complex value) { return value == 0.0; })) return;
    values = fft(values, Exponent::minus);
    const auto in_time = [&](const auto& spectrum) {
      std::vector<Complex> shaped(size_);
      for (std::size_t k = 0; k < size_; ++k)
        shaped[k] = spectrum(k, bins_[k]) / static_cast<double>(size_);
      return fft(shaped, Exponent::plus);
    };
    if (setup_.is_changing) {
      const auto left_by = [&](const Delay& line, std::vector<Complex> left) {
        left = fft(left, Exponent::minus);
        for (std::size_t k = 0; k < size_; ++k)
          left[k] =
              -pi * bins_[k].offset * (left[k] - Complex(0, line.at(bins_[k].offset)) * values[k]);
        return left;
      };
      const auto most_of = [&](const std::vector<Complex>& left) {
        return most_power(
            in_time([&](std::size_t k, const Bin& bin) { return bin.kept * bin.gain * left[k]; }));
      };
      const std::vector<Complex> slopes = rest;
      rest = left_by(delay, rest);
      if (const double slope = setup_.tones[channel].rate; slope != 0) {
        // Echoes that interfere spoil the fitted line. In a slow plasma the static one leaves less.
        const Delay still{delay.mean, 0, 1 / slope};
        if (std::vector<Complex> left = moments_.has_drift()
                                            ? left_by_drift(path, component, still)
                                            : left_by(still, with_fade(slopes, path, component));
            moments_.damping != 0 || most_of(left) < most_of(rest)) {
          delay = still;
          rest = std::move(left);
        }
      }
    }

    std::vector<Complex> delayed(size_);
    for (std::size_t k = 0; k < size_; ++k) {
      const Bin& bin = bins_[k];
      if (bin.gain == 0) continue;
      const double late = delay.at(bin.offset);
      delayed[k] = std::polar(std::exp(moments_.damping * late), -pi * bin.offset * late) *
                   (bin.kept * bin.gain);
    }
    const std::vector<Complex> received =
        in_time([&](std::size_t k, const Bin&) { return (values[k] + rest[k]) * delayed[k]; });
    const std::vector<Complex> first_order =
        in_time([&](std::size_t k, const Bin&) { return rest[k] * delayed[k]; });
    const std::vector<Complex> outer = in_time(
        [&](std::size_t k, const Bin& bin) { return (1 - bin.kept) * (values[k] + rest[k]); });
    const std::vector<Complex> lost = in_time(
        [&](std::size_t k, const Bin& bin) { return (1 - bin.kept * bin.gain) * values[k]; });

    // A faint, late part of the echo turns by far more than its effect on the whole shows. The
    // second derivatives in time single out the part that changes, and give its delay.
    const std::vector<Complex> bent = in_time([&](std::size_t k, const Bin& bin) {
      return std::pow(pi * bin.offset, 2) * values[k] * delayed[k];
    });
    const std::vector<Complex> bent_late = in_time(
        [&](std::size_t k, const Bin& bin) { return pi * bin.offset * rest[k] * delayed[k]; });
    const double lateness = std::sqrt(most_power(bent_late) / std::max(most_power(bent), 1e-300));

    estimator_.add_aliasing(received, outer, samples, errors);
    for (std::size_t sample = 0; sample < moments_.stretch.count; ++sample) {
      const std::size_t moment = moments_.moment_of(sample);
      samples[sample] = received[moment];
      // What is left out of exp(ix) is under x²/2, and under x + 2.
      const double first = std::sqrt(norm(first_order[moment]));
      const double size =
          std::sqrt(std::max(norm(received[moment] - first_order[moment]), faint_power));
      const double second =
          std::max(first * first / size, lateness * std::sqrt(norm(bent_late[moment]))) / 2;
      errors[sample].delaying.take(
          moments_.at(moment, channel, std::min(second, first + 2 * size)));
      errors[sample].filtered_out.take(moments_.at(moment, channel, std::sqrt(norm(lost[moment]))));
    }
  }

  const ToneSetup& setup_;
  Moments moments_;
  SampleErrorEstimator estimator_;
  std::size_t size_;  ///< Of the FFT.
  std::vector<Bin> bins_;
};

}  // namespace

void solve_block(const ToneSetup& setup, const Stretch& stretch, std::size_t oversampling,
                 const Progress& progress, const BlockTarget& target) {
  const Block block(setup, stretch, oversampling, progress);
  block.filter(&FrozenSolution::echo, target.reception, target.place, target.errors);
  if (target.transmission)
    block.filter(&FrozenSolution::through, *target.transmission, target.place, target.errors);
}

}  // namespace yeecho::frozen
