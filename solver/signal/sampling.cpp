#include "solver/signal/sampling.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "solver/core/errors.hpp"
#include "solver/core/limits.hpp"

#include "solver/signal/iq_receiver.hpp"

namespace yeecho {
namespace {

constexpr const char* rate_key = "output.sample_rate_hz";
constexpr double passband = IqReceiver::passband;

/// On a line of sight of a few wavelengths, ringing and not the distance sets the delay.
constexpr double shortest_round_trip_periods = 200;
/// Only the frequencies next to a flat top of the profile take longer than this.
constexpr double most_round_trips = 10;
/// A thrifty rate gives a record about this many samples, if its echo needs no more. The receiver's
/// filter needs as many around the record.
constexpr double fewest_thrifty_samples = 128;
/// Users' numbers that should be equal may differ by this fraction after a formula's rounding.
constexpr double rounding = 1e-9;

/// The largest of 1, 2 or 5 times a power of ten that is not above `value`.
double round_rate(double value) {
  const double decade = std::pow(10, std::floor(std::log10(value) + rounding));
  const double leading = value / decade + rounding;
  return decade * (leading >= 5 ? 5 : leading >= 2 ? 2 : 1);
}

void check_spacing(const Waveform& waveform, double rate) {
  const double closest = closest_spacing(waveform.tones());
  if (closest >= rate * (1 - 1e-6)) return;  // A difference of frequencies has fewer digits.
  throw InputError(waveform.band_key(),
                   fmt::format("channels {:g} Hz apart cannot be separated at a sample rate of "
                               "{:g} Hz; space them wider, or set {} to {:g} or less",
                               closest, rate, rate_key, closest));
}

/// The largest |df/dt|. A tone beats with its own echo at this times the delay.
double steepest_slope(const Waveform& waveform) {
  double slope = 0;
  for (const Tone& tone : waveform.tones()) slope = std::max(slope, std::abs(tone.rate));
  return slope;
}

/// The fastest beat at an instrument's digitiser, or 0 if there is none.
double digitised_beat(const Experiment& experiment, std::span<const double> delays) {
  if (!experiment.instrument) return 0;
  const Instrument& instrument = *experiment.instrument;
  std::vector<double> echoes(delays.begin(), delays.end());
  for (const FixedReflection& fixed : instrument.reflections) echoes.push_back(fixed.delay);
  const auto [first, last] = std::ranges::minmax(echoes);
  const Band band = experiment.band();
  return steepest_slope(experiment.waveform()) *
         std::max(std::abs(last + instrument.line_delay(band.low)),
                  std::abs(first + instrument.line_delay(band.high)));
}

/// The waveform's own choice, raised to `least`, and until it passes the beats of this plasma.
double automatic_rate(const Experiment& experiment, std::span<const double> delays, double least,
                      AutomaticRate kind) {
  constexpr double to_next_round_rate = 2.5;
  const Waveform& waveform = experiment.waveform();
  const double fastest_beat = std::max(steepest_slope(waveform) * std::ranges::max(delays),
                                       digitised_beat(experiment, delays));
  double rate = round_rate(waveform.ample_sample_rate());
  if (kind == AutomaticRate::ample && waveform.duration())
    least = std::max(least, waveform.ample_sample_rate() * (1 - rounding));
  if (kind == AutomaticRate::thrifty)
    rate = std::min(rate, round_rate(fewest_thrifty_samples / experiment.end_time().value()));
  const double fastest = fastest_sample_rate(waveform);
  while (rate < std::min(std::max(fastest_beat / passband, least), fastest))
    rate = std::min(round_rate(to_next_round_rate * rate), fastest);
  return rate;
}

/// If the receiver loses most of the beats that is an error, and if it loses a few, a warning.
Warnings check_beats(const Waveform& waveform, double rate, std::span<const double> delays) {
  const double slope = steepest_slope(waveform);
  std::vector<double> sorted(delays.begin(), delays.end());
  std::ranges::sort(sorted);
  const double median = slope * sorted[sorted.size() / 2];
  const double highest = slope * sorted.back();

  // No rate above the wave's own frequency is allowed, so here only a longer chirp helps.
  if (const double fastest = passband * waveform.band().low; highest > fastest) {
    constexpr double margin = 3;  // A rate well below the wave's frequency is then enough.
    const double sweep_time = waveform.duration().value();
    const std::string too_fast = fmt::format(
        "{:g} s is too fast: the echo beats at up to {:.3g} Hz, which no "
        "receiver of this band passes; use at least {:.2g}",
        sweep_time, highest, margin * sweep_time * highest / fastest);
    if (median > fastest) throw InputError("source.sweep_time_s", too_fast);
    if (median <= passband * rate) return {{"beat_out_of_band", "source.sweep_time_s", too_fast}};
  }
  if (highest <= passband * rate) return {};
  const std::string problem = fmt::format(
      "at {:g} Hz the receiver passes beats up to {:.3g} Hz, and the echo's reaches {:.3g} Hz; set "
      "it to at least {:.3g}, or lengthen source.sweep_time_s",
      rate, passband * rate, highest, 1.01 * highest / passband);
  if (median > passband * rate) throw InputError(rate_key, problem);
  return {{"beat_out_of_band", rate_key, problem}};
}

/// A warning if the receiver's filter removes an echo that is shifted by this many Hz.
Warnings check_shift(const Experiment& experiment, double rate, double shift) {
  if (shift <= passband * rate) return {};
  const double needed = 1.1 * shift / passband;
  const std::string way_out = needed <= experiment.band().low
                                  ? fmt::format("set it to at least {:.2g}", needed)
                                  : "no sample rate is that high, so smooth any sudden change";
  return {{"shift_out_of_band", rate_key,
           fmt::format("the plasma changes too fast for {:g} Hz: it moves the echo by {:.3g} Hz, "
                       "which the receiver's filter removes; {}",
                       rate, shift, way_out)}};
}

}  // namespace

double rate_for_echoes(const Experiment& experiment, double longest_delay) {
  // A wave that bounces once more between two layers is twice as late.
  constexpr double margin = 2;
  return margin * steepest_slope(experiment.waveform()) * longest_wait(experiment, longest_delay) /
         passband;
}

double fastest_sample_rate(const Waveform& waveform) {
  return std::min(waveform.band().low, closest_spacing(waveform.tones()));
}

bool outruns_receivers(const Waveform& waveform, double rate) {
  return waveform.duration() && rate >= fastest_sample_rate(waveform) * (1 - rounding);
}

double round_trip(const Experiment& experiment) {
  return std::max(2 * experiment.length / speed_of_light,
                  shortest_round_trip_periods / experiment.band().low);
}

double longest_wait(const Experiment& experiment, double delay) {
  return std::min(delay, most_round_trips * round_trip(experiment));
}

Sampling echo_sampling(const Experiment& experiment) {
  const PulseShape& pulse = *experiment.waveform().pulse();
  constexpr double samples_per_period = 6;  // A plot of the stored echo then shows its waves.
  const double rate =
      experiment.output.sample_rate.value_or(samples_per_period * pulse.band().high);
  if (const double nyquist = 2 * pulse.band().high; rate <= nyquist) {
    throw InputError(rate_key, fmt::format("{:g} Hz would alias a pulse's echo, which is the real "
                                           "field; use more than {:g}, or leave it out",
                                           rate, nyquist));
  }
  return {rate};
}

Sampling receiver_sampling(const Experiment& experiment, std::span<const double> delays,
                           double shift, double least_rate, AutomaticRate kind) {
  const Waveform& waveform = experiment.waveform();
  const double duration = experiment.end_time().value();
  if (const auto end = waveform.duration(); end && duration > *end * (1 + rounding)) {
    throw InputError(
        "duration_s",
        fmt::format("{:g} s goes past the end of the chirp at {:g} s; shorten it, or leave it out",
                    duration, *end));
  }
  const double rate = experiment.output.sample_rate.value_or(
      automatic_rate(experiment, delays, std::max(shift / passband, least_rate), kind));
  check_spacing(waveform, rate);
  Warnings warnings = check_beats(waveform, rate, delays);
  // The check of the result shows whether a rate that was chosen for the shift has sufficed.
  if (experiment.output.sample_rate) warnings = warnings + check_shift(experiment, rate, shift);
  if (const double beat = digitised_beat(experiment, delays); beat > rate / 2) {
    warnings.push_back({"beat_out_of_band", rate_key,
                        fmt::format("at {:g} Hz /signal aliases, because the instrument's delays "
                                    "give a beat of {:.3g} Hz; set it to at least {:.3g}, or bring "
                                    "instrument.reference_delay_s nearer to the waveguide's delay",
                                    rate, beat, beat / passband)});
  }
  if (const double lowest = waveform.band().low; rate > lowest * (1 + rounding)) {
    throw InputError(
        rate_key,
        fmt::format("{:g} Hz is above the wave's own frequency; use {:g} or less", rate, lowest));
  }
  if (rate * duration < 1 - rounding) {
    throw InputError(
        "duration_s",
        fmt::format("{:g} s is less than one sample at {:g} Hz (a rate that is at most the "
                    "channels' spacing); run for at least {:g} s, or raise {}",
                    duration, rate, 1 / rate, rate_key));
  }
  return {rate, std::move(warnings)};
}

std::size_t count_samples(const Experiment& experiment, double rate, double length) {
  const double samples = std::floor(length * rate + 1e-6) + 1;  // Both ends, despite rounding.
  const auto channels = std::max<std::size_t>(experiment.waveform().channels(), 1);
  if (samples * static_cast<double>(channels) > limits::receiver_samples) {
    if (experiment.duration && !experiment.output.sample_rate) {
      throw InputError("duration_s",
                       fmt::format("{:g} s gives {:.3g} samples a channel, and the limit is {:g} "
                                   "in all; shorten it, or set a lower {} than {:g}",
                                   length, samples, limits::receiver_samples, rate_key, rate));
    }
    throw InputError(rate_key, fmt::format("{:g} Hz gives {:.3g} samples a channel, and the limit "
                                           "is {:g} in all; lower it, or shorten the {}",
                                           rate, samples, limits::receiver_samples,
                                           experiment.waveform().is_burst() ? "burst" : "run"));
  }
  return static_cast<std::size_t>(samples);
}

void label_burst(Reception& reception, const Experiment& experiment, std::size_t samples) {
  std::vector<double> starts = experiment.waveform().start_times();
  if (starts.size() == 1) return;
  if (!changes(experiment.plasma) && reception.time.size() == samples)
    reception.channels.resize(starts.size(), Channel(reception.channels.front()));
  starts.resize(reception.channels.size());
  reception.start_times = std::move(starts);
}

}  // namespace yeecho
