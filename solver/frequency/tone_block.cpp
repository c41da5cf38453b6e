#include "solver/frequency/tone_block.hpp"

#include <bit>
#include <numbers>
#include <numeric>

#include "solver/core/fft.hpp"
#include "solver/signal/iq_receiver.hpp"
#include "solver/signal/sampling.hpp"

namespace yeecho::frequency {
namespace {

// Of the moments' spectrum, the part up to 0.3 of their rate is kept whole, and nothing from 0.5.
// The edge between is an error function, so the filter reaches only a few moments either way.
constexpr double edge_centre = 0.4;
constexpr double edge_width = 0.03;
constexpr std::size_t edge_reach = 32;
// A chirp fades along an error function, whose width is at least this many moments.
constexpr double fade_moments = 4;
/// Its middle lies this many widths outside the record, where dispersion cannot bring it in,
constexpr double fade_middle = 5;
/// and this many widths further it has fallen to 1e-8.
constexpr double fade_reach = 4;
/// In a changing plasma a chirp runs this many times as long before t = 0 as in FDTD, as that of a
/// second run does. In a static one it has always run.
constexpr double lead_factor = 2;
/// Beyond this oversampling, what lies at the edge aliases less and less into the passband.
constexpr double aliasing_knee = 4;

/// Where a chirp in a static or slow plasma aliases, it is solved again above the real axis of
/// frequency. An echo that is late enough to alias is then weakened by the exponential of this.
constexpr double alias_damping = 8;
/// Undoing that takes a Doppler shift for a delay. It may change the echo by this share.
constexpr double damping_error = 1e-3;

/// A change of the plasma that keeps step with the moments is invisible in them. So once in this
/// many samples, a probe solves between two moments.
constexpr std::size_t probe_spacing = 16;
/// A sample is judged by the second worst of this many probes, since a jump in time spoils one.
constexpr std::size_t near_probes = 4;

/// An echo with less power than this is judged as if it had this much.
constexpr double faint = 0.01;

/// Freezing is taken to cause at most this many times the change of the response during one delay.
constexpr double change_margin = 2;

/// A chirp is slow if it moves by less than this share of its frequency while it settles.
constexpr double slow_share = 0.1;

using Path = Outgoing Answer::*;
using Component = Complex Response::*;

/// A stretch of samples with its margins, solved at one oversampling.
class Block {
 public:
  Block(const ToneSetup& setup, const Stretch& stretch, std::size_t oversampling,
        const Progress& progress)
      : setup_(setup),
        progress_(progress.part(1, 1)),
        stretch_(stretch),
        oversampling_(oversampling),
        margin_(setup.margin(oversampling) * oversampling),
        moments_((stretch.count - 1) * oversampling + 1 + 2 * margin_),
        size_(std::bit_ceil(moments_)),
        damping_(!setup.is_slow || oversampling == setup.first_oversampling
                     ? 0
                     : alias_damping * setup.slope /
                           (setup.rate * static_cast<double>(oversampling))) {
    std::vector<Question> questions;
    std::size_t unlaunched = 0;
    for (std::size_t k = 0; k < moments_; ++k) {
      if (envelope(time(k)) != 0) {
        ask(time(k), questions);
      } else if (questions.empty()) {
        ++unlaunched;
      }
    }
    answers_ =
        setup.solver.solve(questions, setup.is_changing ? Slopes::rough : Slopes::no, progress);
    answers_.insert(answers_.begin(), unlaunched * setup.tones.size(), {});
    answers_.resize(moments_ * setup.tones.size());
    if (setup.is_changing) solve_probes();
    for (std::size_t bin = 0; bin < size_; ++bin) {
      const double share =
          static_cast<double>(bin) / static_cast<double>(size_) - (2 * bin < size_ ? 0 : 1);
      const double offset = share * static_cast<double>(oversampling);
      bins_.push_back({offset * setup.rate,
                       std::erfc((std::abs(share) - edge_centre) / edge_width) / 2,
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
      judge(path, index, delay.mean, errors);
      if (setup_.is_changing) judge_by_probes(path, index, errors);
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

  [[nodiscard]] double time(std::size_t moment) const {
    return (static_cast<double>(stretch_.first * oversampling_ + moment) -
            static_cast<double>(margin_)) /
           (setup_.rate * static_cast<double>(oversampling_));
  }
  /// A chirp is launched from its lead until a little after its record. Further
  /// out it could reach frequencies whose echoes are late. It fades no faster than in its Fresnel
  /// time, since only then is a fade in time a fade in frequency too.
  [[nodiscard]] double envelope(double when) const {
    if (setup_.slope == 0) return 1;
    const double end =
        setup_.solver.experiment().end_time().value() + IqReceiver::reach / setup_.rate;
    const double outside = std::max(-setup_.lead - when, when - end);
    const double width = std::max(fade_moments / (setup_.rate * static_cast<double>(oversampling_)),
                                  1 / std::sqrt(pi * setup_.slope));
    const double widths = outside / width - fade_middle;
    return widths > fade_reach ? 0 : std::erfc(widths) / 2;
  }
  void ask(double when, std::vector<Question>& questions) const {
    // A short chirp's margins could reach frequencies that make no sense.
    const Band band = setup_.solver.experiment().band();
    for (const Tone& tone : setup_.tones)
      questions.push_back(
          {{std::clamp(tone.frequency(when), band.low / 4, 2 * band.high), damping_ / (2 * pi)},
           stretch_.start + when});
  }

  /// A probe lies after this moment,
  [[nodiscard]] std::size_t before_probe(std::size_t probe) const {
    return edge_reach + probe * probe_stride_;
  }
  /// by this share of the way to the next. No period fits those shares.
  [[nodiscard]] static double probe_share(std::size_t probe) {
    return 0.1 + 0.8 * std::fmod(static_cast<double>(probe + 1) * std::numbers::phi, 1);
  }
  [[nodiscard]] double probe_time(std::size_t probe) const {
    return std::lerp(time(before_probe(probe)), time(before_probe(probe) + 1), probe_share(probe));
  }

  void solve_probes() {
    const std::size_t room = moments_ - 2 * edge_reach - 1;
    probe_stride_ = std::min(probe_spacing * oversampling_, room / near_probes);
    std::vector<Question> questions;
    for (std::size_t probe = 0; probe * probe_stride_ < room; ++probe)
      ask(probe_time(probe), questions);
    probes_ = setup_.solver.solve(questions, Slopes::no, progress_);
  }

  /// How far a probe lies from what the kept part of the moments' spectrum gives there.
  [[nodiscard]] double miss_of(std::size_t probe, Path path, std::size_t channel) const {
    const Response found = (probes_[probe * setup_.tones.size() + channel].*path).value;
    const double launched = envelope(probe_time(probe));
    Response between{};
    for (std::size_t k = before_probe(probe) - edge_reach; k <= before_probe(probe) + edge_reach;
         ++k) {
      const double away = pi * (static_cast<double>(k) - static_cast<double>(before_probe(probe)) -
                                probe_share(probe));
      const double weight = envelope(time(k)) * std::sin(2 * edge_centre * away) / away *
                            std::exp(-std::pow(edge_width * away, 2));
      const Response& value = (answer(k, channel).*path).value;
      between = {between.co + weight * value.co, between.cross + weight * value.cross};
    }
    return distance(between, {launched * found.co, launched * found.cross});
  }

  void judge_by_probes(Path path, std::size_t channel, std::span<SampleErrors> errors) const {
    std::vector<double> misses(probes_.size() / setup_.tones.size());
    for (std::size_t probe = 0; probe < misses.size(); ++probe)
      misses[probe] = miss_of(probe, path, channel);
    // A chirp's late echoes make the probes miss too, and those alias only in passing.
    const double aliased = setup_.slope == 0 ? 1 : aliased_share();
    for (std::size_t sample = 0; sample < stretch_.count; ++sample) {
      const std::size_t before = (moment_of(sample) - edge_reach) / probe_stride_;
      std::array<double, near_probes> near{};
      std::copy_n(
          &misses[std::min(before - std::min<std::size_t>(before, 1), misses.size() - near_probes)],
          near_probes, near.begin());
      std::ranges::sort(near);
      errors[sample].aliasing = std::max(errors[sample].aliasing, aliased * near[near_probes - 2]);
    }
  }

  /// In a changing plasma. Its echoes are then all of about the frequency that is being launched.
  [[nodiscard]] bool is_slow_chirp(std::size_t channel) const {
    const Tone& tone = setup_.tones[channel];
    return tone.rate != 0 && std::abs(tone.rate) * setup_.lead < slow_share * tone.start;
  }
  [[nodiscard]] double aliased_share() const {
    return std::min(1.0, aliasing_knee / static_cast<double>(oversampling_));
  }
  [[nodiscard]] std::size_t moment_of(std::size_t sample) const {
    return margin_ + sample * oversampling_;
  }
  [[nodiscard]] const Answer& answer(std::size_t moment, std::size_t channel) const {
    return answers_[moment * setup_.tones.size() + channel];
  }
  [[nodiscard]] Worst at(std::size_t moment, std::size_t channel, double error) const {
    return {error, setup_.tones[channel].frequency(time(moment)), stretch_.start + time(moment)};
  }

  /// In a static plasma a chirp's beat is its slope times the delay, and nothing else shifts the
  /// echo. A changing plasma shifts it too, so there the line is fitted.
  [[nodiscard]] Delay typical_delay(Path path, std::size_t channel) const {
    const double slope = setup_.tones[channel].rate;
    if (!setup_.is_changing) return {0, 0, 1 / slope};
    const double longest = longest_wait(setup_.solver.experiment(), HUGE_VAL);
    const double per_radian = setup_.rate * static_cast<double>(oversampling_) / (2 * pi);
    double weight = 0, delay = 0, offset = 0, product = 0, square = 0;
    for (std::size_t k = 0; k + 1 < moments_; ++k) {
      const Outgoing& wave = answer(k, channel).*path;
      const double power = norm(wave.value.co);
      const double own_delay = std::clamp(wave.group_delay(), -longest, longest);
      const double own_offset =
          slope == 0 ? 0
                     : per_radian *
                           std::arg((answer(k + 1, channel).*path).value.co * conj(wave.value.co));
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
    const double share = std::clamp(slope * (product - delay * offset / weight) / spread, 0.0, 1.0);
    return {mean, mean - share / slope * offset / weight, share / slope};
  }

  /// A part of the frozen response R that has the delay tau is received half of that later. For a
  /// part that is shifted by f, this is the factor exp(-i pi f tau). It is applied in full for the
  /// expected delay, and to first order for the rest, which dR/dw = i tau R tells.
  void filter(Path path, std::size_t channel, Component component, Delay delay,
              std::span<Complex> samples, std::span<SampleErrors> errors) const {
    std::vector<Complex> values(size_);
    std::vector<Complex> rest(size_);
    for (std::size_t k = 0; k < moments_; ++k) {
      const Outgoing& wave = answer(k, channel).*path;
      const double launched = envelope(time(k));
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
      const auto left_by = [&](const Delay& line, std::vector<Complex> slopes) {
        slopes = fft(slopes, Exponent::minus);
        for (std::size_t k = 0; k < size_; ++k)
          slopes[k] = -pi * bins_[k].offset *
                      (slopes[k] - Complex(0, line.at(bins_[k].offset)) * values[k]);
        return slopes;
      };
      const auto most_of = [&](const std::vector<Complex>& left) {
        const std::vector<Complex> heard =
            in_time([&](std::size_t k, const Bin& bin) { return bin.kept * bin.gain * left[k]; });
        double most = 0;
        for (std::size_t sample = 0; sample < stretch_.count; ++sample)
          most = std::max(most, norm(heard[moment_of(sample)]));
        return most;
      };
      std::vector<Complex> with_fade = rest;
      rest = left_by(delay, rest);
      if (const double slope = setup_.tones[channel].rate; slope != 0) {
        // Echoes that interfere spoil the fitted line. In a slow plasma the static one leaves less,
        // and nothing at all once the chirp's fade counts as a taper in frequency.
        const double step = (time(1) - time(0)) / 100;
        for (std::size_t k = 0; k < moments_; ++k)
          with_fade[k] += (envelope(time(k) + step) - envelope(time(k) - step)) /
                          (4 * pi * slope * step) * ((answer(k, channel).*path).value.*component);
        const Delay still{delay.mean, 0, 1 / slope};
        if (std::vector<Complex> left = left_by(still, std::move(with_fade));
            damping_ != 0 || most_of(left) < most_of(rest)) {
          delay = still;
          rest = std::move(left);
        }
      }
    }

    const std::vector<Complex> received = in_time([&](std::size_t k, const Bin& bin) {
      if (bin.gain == 0) return Complex();
      const double late = delay.at(bin.offset);
      return (values[k] + rest[k]) *
             std::polar(std::exp(damping_ * late), -pi * bin.offset * late) * (bin.kept * bin.gain);
    });
    const std::vector<Complex> first_order =
        in_time([&](std::size_t k, const Bin& bin) { return bin.kept * bin.gain * rest[k]; });
    const std::vector<Complex> outer =
        in_time([&](std::size_t k, const Bin& bin) { return (1 - bin.kept) * values[k]; });
    const std::vector<Complex> lost = in_time(
        [&](std::size_t k, const Bin& bin) { return (1 - bin.kept * bin.gain) * values[k]; });

    judge_aliasing(received, outer, samples, errors);
    for (std::size_t sample = 0; sample < stretch_.count; ++sample) {
      const std::size_t moment = moment_of(sample);
      samples[sample] = received[moment];
      // The second order, which is left out, is about half the square of the first.
      const double size =
          std::sqrt(std::max({norm(received[moment]), norm(first_order[moment]), faint}));
      errors[sample].delaying.take(at(moment, channel, norm(first_order[moment]) / (2 * size)));
      errors[sample].filtered_out.take(at(moment, channel, std::sqrt(norm(lost[moment]))));
    }
  }

  /// What lies at the edge of the moments' spectrum bounds what lies beyond it. Once the moments
  /// have been doubled, the change from the `earlier` samples is a second bound. What aliases is
  /// delayed as if it were true, so it can land anywhere within the lag.
  void judge_aliasing(std::span<const Complex> received, std::span<const Complex> outer,
                      std::span<const Complex> earlier, std::span<SampleErrors> errors) const {
    const std::size_t lag = setup_.lag();
    std::vector<double> at_edge(stretch_.count + 2 * lag);
    for (std::size_t k = 0; k < at_edge.size() * oversampling_; ++k) {
      double& most = at_edge[k / oversampling_];
      most = std::max(most, norm(outer[margin_ - lag * oversampling_ + k]));
    }
    std::vector<double> change(at_edge.size());
    for (std::size_t k = 0; k < stretch_.count; ++k)
      change[lag + k] = norm(received[moment_of(k)] - earlier[k]);

    for (std::size_t k = 0; k < stretch_.count; ++k) {
      const auto near = [&](const std::vector<double>& powers) {
        return std::sqrt(std::ranges::max(std::span(powers).subspan(k, 2 * lag + 1)));
      };
      double bound = aliased_share() * near(at_edge);
      if (oversampling_ > setup_.first_oversampling) bound = std::min(bound, near(change));
      errors[k].aliasing = std::max(errors[k].aliasing, bound);
    }
  }

  void judge(Path path, std::size_t channel, double delay, std::span<SampleErrors> errors) const {
    // The bend is taken across the delay itself, if the moments are closer than that.
    const double moments = delay / 2 * setup_.rate * static_cast<double>(oversampling_);
    const std::size_t stride = std::max<std::size_t>(static_cast<std::size_t>(moments), 1);
    const double strides = moments / static_cast<double>(stride);
    const Tone& tone = setup_.tones[channel];
    const auto value = [&](std::size_t k) { return (answer(k, channel).*path).value; };
    std::vector<double> estimates(stretch_.count);
    for (std::size_t sample = 0; sample < stretch_.count; ++sample) {
      const std::size_t first = moment_of(sample) - oversampling_ / 2;
      // The filter averages over about one sample.
      double freezing = 0;
      for (std::size_t k = first; k < first + oversampling_; ++k) {
        errors[sample].mesh.take(at(k, channel, answer(k, channel).error));
        if (!setup_.is_changing) continue;
        freezing += strides * strides * bend(value(k - stride), value(k), value(k + stride));
        // A wave that goes through passes each place once, so a drift does not cancel. A chirp's
        // own beat hides that drift.
        if (path == &Answer::through && tone.rate == 0)
          freezing += strides * distance(value(k), value(k + stride));
      }
      estimates[sample] = std::min(2.0, freezing / static_cast<double>(oversampling_));
    }
    if (is_slow_chirp(channel)) bound_by_change(path, channel, delay, estimates);
    for (std::size_t sample = 0; sample < stretch_.count; ++sample)
      errors[sample].freezing.take(at(moment_of(sample), channel, estimates[sample]));
  }

  /// Along a chirp the response also bends with the frequency, as at a first fringe, and that is no
  /// error. So a large estimate is held to what the plasma alone changes during the echo, at a
  /// fixed frequency.
  void bound_by_change(Path path, std::size_t channel, double delay,
                       std::vector<double>& estimates) const {
    const auto lower = [&](const std::vector<std::size_t>& samples) {
      std::vector<Question> questions;
      for (const std::size_t sample : samples) {
        double longest = delay;
        for (std::size_t k = moment_of(sample) - oversampling_;
             k <= moment_of(sample) + oversampling_; ++k)
          longest = std::max(longest, std::abs((answer(k, channel).*path).group_delay()));
        const double now = time(moment_of(sample));
        // The plasma before t = 0 stands still, and that after the margin need not be valid.
        const double from = std::max(now - longest, -stretch_.start);
        const double to = std::min(from + longest, time(moments_ - 1));
        const double frequency = setup_.tones[channel].frequency(now);
        for (const double when : {from, std::midpoint(from, to), to})
          questions.push_back({frequency, stretch_.start + when});
      }
      const std::vector<Answer> found = setup_.solver.solve(questions, Slopes::no, progress_);
      const auto change = [&](std::size_t k) {
        return distance((found[k].*path).value, (found[k + 1].*path).value);
      };
      for (std::size_t i = 0; i < samples.size(); ++i)
        estimates[samples[i]] =
            std::min(estimates[samples[i]], change_margin * (change(3 * i) + change(3 * i + 1)));
    };
    const double allowed = setup_.solver.error_allowed();
    const std::size_t worst = std::ranges::max_element(estimates) - estimates.begin();
    const double most = estimates[worst];
    if (most <= allowed) return;
    lower({worst});
    if (estimates[worst] > most / 2)
      return;  // The plasma is fast, so the others would gain little too.
    std::vector<std::size_t> large;
    for (std::size_t sample = 0; sample < estimates.size(); ++sample) {
      if (sample != worst && estimates[sample] > allowed) large.push_back(sample);
    }
    lower(large);
  }

  const ToneSetup& setup_;
  Progress progress_;  ///< For the solutions that only judge the others.
  Stretch stretch_;
  std::size_t oversampling_;
  std::size_t margin_;  ///< In moments.
  std::size_t moments_;
  std::size_t size_;  ///< Of the FFT.
  double damping_;    ///< An echo is solved as exp(-damping × delay) times itself.
  std::vector<Answer> answers_;
  std::vector<Bin> bins_;
  std::size_t probe_stride_ = 0;  ///< In moments.
  std::vector<Answer> probes_;
};

}  // namespace

ToneSetup::ToneSetup(const Solver& of, double sample_rate, double shift, std::size_t oversampling)
    : solver(of),
      rate(sample_rate),
      first_oversampling(oversampling),
      tones(of.experiment().waveform().tones()),
      is_changing(changes(of.experiment().plasma)),
      is_slow(!is_changing || alias_damping * shift < damping_error * sample_rate),
      lead(is_changing
               ? longer_lead(tones.front(),
                             settling_time(of.experiment(), rate, of.preview().longest_delay,
                                           of.preview().delays()),
                             lead_factor)
               : HUGE_VAL) {
  for (const Tone& tone : tones) slope = std::max(slope, std::abs(tone.rate));
}

std::size_t ToneSetup::lag() const {
  const double seconds = (slope != 0 ? IqReceiver::stopband * rate / slope : 0) +
                         (is_changing ? longest_wait(solver.experiment(), HUGE_VAL) / 2 : 0);
  return static_cast<std::size_t>(std::ceil(seconds * rate));
}

std::size_t ToneSetup::margin(std::size_t oversampling) const {
  return IqReceiver::reach + (edge_reach + oversampling - 1) / oversampling + lag();
}

void solve_block(const ToneSetup& setup, const Stretch& stretch, std::size_t oversampling,
                 const Progress& progress, const BlockTarget& target) {
  const Block block(setup, stretch, oversampling, progress);
  block.filter(&Answer::echo, target.reception, target.place, target.errors);
  if (target.transmission)
    block.filter(&Answer::through, *target.transmission, target.place, target.errors);
}

}  // namespace yeecho::frequency
