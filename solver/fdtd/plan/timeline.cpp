#include "solver/fdtd/plan/timeline.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "solver/core/errors.hpp"
#include "solver/core/limits.hpp"
#include "solver/signal/decay_criterion.hpp"
#include "solver/signal/iq_receiver.hpp"
#include "solver/signal/sampling.hpp"

namespace yeecho::fdtd {
namespace {

/// An echo may bounce between the plasma and the antenna, so a run allows for it this many times.
constexpr double bounces = 2;
/// A plasma that rings gets this many round trips more to decay.
constexpr double ringing_round_trips = 8;
/// A chirp that runs on below this fraction of its band would near zero frequency.
constexpr double lowest_overrun = 0.3;

/// Only the user can lengthen a pulse whose duration is given.
Warnings late_echoes(const Experiment& experiment, const Preview& preview, double wait) {
  const std::string late = frequencies_where(
      preview.rays, [&](const Ray& ray) { return ray.end != RayEnd::none && ray.delay > wait; });
  if (late.empty() || !experiment.duration) return {};
  const double needed = std::ranges::max(preview.rays, {}, &Ray::delay).delay +
                        experiment.waveform().pulse()->half_length();
  return {{"late_echo", "duration_s",
           fmt::format("the echo at {} is not back when the run ends at {:g} s; it needs {:.3g} s, "
                       "or leave duration_s out",
                       late, *experiment.duration, needed)}};
}

void check_steps(const Experiment& experiment, double start, double end, std::size_t cells) {
  const double longest_step = experiment.length / static_cast<double>(cells - 1) / speed_of_light;
  const double steps = (end - start) / longest_step;
  if (steps <= limits::steps) return;
  const char* key = experiment.duration     ? "duration_s"
                    : experiment.end_time() ? "source.sweep_time_s"
                                            : "output.snapshots";
  throw InputError(key, fmt::format("a run of {:g} s takes {:.3g} steps, and the limit is {:g}; "
                                    "times are in seconds: shorten it, or use fewer cells",
                                    end, steps, limits::steps));
}

/// How to make the run last until `time`, which is after its end.
const char* way_to_reach(const Experiment& experiment, double time) {
  if (time <= experiment.waveform().duration().value_or(HUGE_VAL)) return "raise duration_s";
  return experiment.duration ? "raise source.sweep_time_s and duration_s"
                             : "raise source.sweep_time_s";
}

/// A count of snapshots is spread from 0 to `shown`. Listed times must lie from `start` to `end`.
std::vector<double> snapshot_times(const Experiment& experiment, double start, double shown,
                                   double end) {
  const Output& output = experiment.output;
  if (const auto* count = std::get_if<std::size_t>(&output.snapshots)) {
    return *count >= 2 ? evenly_spaced(0, shown, *count) : std::vector<double>(*count, shown / 2);
  }
  std::vector<double> times = std::get<std::vector<double>>(output.snapshots);
  std::ranges::sort(times);
  for (const double time : times) {
    if (time >= start && time <= end * (1 + 1e-9)) continue;  // A formula may round upwards.
    throw InputError(
        "output.snapshots",
        fmt::format("{:g} s is outside the run, which goes from {:.3g} to {:g} s; "
                    "remove it, or {}",
                    time, start, end,
                    time < start ? "give a later time" : way_to_reach(experiment, time)));
  }
  return times;
}

Timeline pulse_timeline(const Experiment& experiment, const Preview& preview,
                        const Choices& chosen) {
  const PulseShape& pulse = *experiment.waveform().pulse();
  const double rate = echo_sampling(experiment).rate;
  const double start = -pulse.half_length();
  const double echo_end = longest_wait(experiment, preview.longest_delay) + pulse.half_length();
  if (experiment.duration && *experiment.duration < pulse.half_length()) {
    throw InputError(
        "duration_s",
        fmt::format("{:g} s ends before the pulse has left the antenna; the echo needs {:.3g} s",
                    *experiment.duration, echo_end));
  }

  // The decay criterion needs one window of silence, and a listed snapshot needs the run too.
  double quiet = echo_end + 2 * DecayCriterion::hop_time(pulse);
  if (const auto* times = std::get_if<std::vector<double>>(&experiment.output.snapshots)) {
    for (const double time : *times) quiet = std::max(quiet, time);
  }
  quiet *= chosen.wait;
  const double record_end = experiment.duration.value_or(echo_end);
  const double expected = experiment.duration.value_or(quiet);
  const double latest = experiment.duration.value_or(
      std::max(quiet, bounces * echo_end + ringing_round_trips * round_trip(experiment)));
  check_steps(experiment, start, latest, chosen.cells.value());
  return {start,
          record_end,
          expected,
          latest,
          rate,
          count_samples(experiment, rate, expected - start),
          snapshot_times(experiment, start, record_end, expected),
          pulse.band(),
          late_echoes(experiment, preview, latest + start)};
}

/// A later echo of a chirp beats too fast for a receiver of this rate. Infinite for a steady tone.
double latest_heard(const Tone& tone, double rate) {
  // The source's rise spreads its spectrum by this fraction of its frequency.
  constexpr double fade_spread = 0.1;
  return (IqReceiver::stopband * rate + fade_spread * tone.start) / std::abs(tone.rate);
}

/// How long before t = 0 a chirp is at this multiple of its first frequency.
double lead_from(const Tone& tone, double multiple) {
  return (1 - multiple) * tone.start / tone.rate;
}

/// How long tones run before t = 0, so that the echoes are steady when a receiver of this `rate`
/// first sees them. A fast chirp would start below zero frequency if it waited for a faint, late
/// echo, so it waits only as long as it can, unless even the earliest echo needs more.
double usual_lead(const Experiment& experiment, const Preview& preview, double rate) {
  const Tone tone = experiment.waveform().tones().front();
  const double rise = experiment.waveform().fade_time() + IqReceiver::reach / rate;
  const double wanted =
      std::min(bounces * longest_wait(experiment, preview.longest_delay), latest_heard(tone, rate));
  if (tone.rate <= 0) return rise + wanted;
  constexpr double nearly = 0.99;  // So that rounding does not take it past the limit.
  const double room = nearly * lead_from(tone, lowest_overrun) - rise;
  const double needed = bounces * longest_wait(experiment, std::ranges::min(preview.delays()));
  return rise + std::min(wanted, std::max(room, needed));
}

/// The lead of a finer or a refined run. A chirp may have passed a frequency that still rings, far
/// from its band. So it starts as early as its receiver can hear, within `wait` longest waits.
double longer_lead(const Experiment& experiment, double rate, double usual, double wait) {
  // The earliest frequency lies between these multiples of the one at t = 0.
  constexpr double lowest = 0.7 * lowest_overrun;
  constexpr double highest = 2;
  const Tone tone = experiment.waveform().tones().front();
  if (tone.rate == 0 || wait == 1) return wait * usual;
  const double heard =
      usual + std::min(latest_heard(tone, rate), wait * longest_wait(experiment, HUGE_VAL));
  const double room = lead_from(tone, tone.rate > 0 ? lowest : highest);
  return std::max(usual, std::min(heard, room));
}

/// The frequencies of the tones from `start` to `end`.
Band launched_band(const Experiment& experiment, double start, double end) {
  Band band{HUGE_VAL, 0};
  for (const Tone& tone : experiment.waveform().tones()) {
    for (const double frequency : {tone.frequency(start), tone.frequency(end)})
      band = {std::min(band.low, frequency), std::max(band.high, frequency)};
  }
  if (band.low >= lowest_overrun * experiment.band().low) return band;
  const double sweep_time = experiment.waveform().duration().value();
  const double too_far = (1 - band.low / experiment.band().low) / (1 - lowest_overrun);
  constexpr double margin = 1.5;  // A slower chirp also settles for longer.
  throw InputError("source.sweep_time_s",
                   fmt::format("{:g} s is too fast: the chirp runs {:.3g} s longer for the "
                               "receiver to settle, and would reach {:.3g} GHz; try {:.2g} or more",
                               sweep_time, end - start - experiment.end_time().value(),
                               band.low / 1e9, margin * too_far * sweep_time));
}

Timeline receiver_timeline(const Experiment& experiment, const Preview& preview,
                           const Choices& chosen, double shift) {
  const auto [rate, warnings] = receiver_sampling(
      experiment, preview.delays(), shift,
      std::max(chosen.least_sample_rate, rate_for_echoes(experiment, preview.longest_delay)));
  const double record_end = experiment.end_time().value();
  const double lead = usual_lead(experiment, preview, rate);
  const Tone first = experiment.waveform().tones().front();
  const double start = -longer_lead(experiment, rate, lead, chosen.wait);
  const double end = record_end + IqReceiver::reach / rate;
  Band launched = launched_band(experiment, -lead, end);
  launched = {std::min(launched.low, first.frequency(start)),
              std::max(launched.high, first.frequency(start))};
  check_steps(experiment, start, end, chosen.cells.value());
  return {start,
          record_end,
          end,
          end,
          rate,
          count_samples(experiment, rate, record_end),
          snapshot_times(experiment, start, record_end, record_end),
          launched,
          warnings};
}

}  // namespace

Timeline make_timeline(const Experiment& experiment, const Preview& preview, const Choices& chosen,
                       double shift) {
  return experiment.waveform().pulse() != nullptr
             ? pulse_timeline(experiment, preview, chosen)
             : receiver_timeline(experiment, preview, chosen, shift);
}

}  // namespace yeecho::fdtd
