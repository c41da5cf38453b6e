#include "solver/run/schedule.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "solver/model/constants.hpp"
#include "solver/model/errors.hpp"
#include "solver/model/limits.hpp"
#include "solver/receiver/echo_watch.hpp"
#include "solver/receiver/iq_receiver.hpp"

namespace yeecho {
namespace {

constexpr const char* rate_key = "output.sample_rate_hz";

/// The largest of 1, 2 or 5 times a power of ten that is not above `value`.
double round_rate(double value) {
  const double decade = std::pow(10, std::floor(std::log10(value) + 1e-9));
  const double leading = value / decade + 1e-9;
  return decade * (leading >= 5 ? 5 : leading >= 2 ? 2 : 1);
}

/// There and back in vacuum, or 200 periods on a short grid: the scale of every delay.
double round_trip(const Case& spec) {
  return std::max(2 * spec.grid.length / speed_of_light, 200 / band_of(spec.source).low);
}

/// Next to a cutoff on a flat profile the delay has no bound, and a run cannot wait for it.
double longest_wait(const Plan& plan) {
  return std::min(plan.last_echo, 10 * round_trip(plan.spec));
}

Timeline pulse_timeline(const Plan& plan, const Pulse& pulse) {
  const Case& spec = plan.spec;
  const PulseShape shape(pulse);
  const double rate = spec.output.sample_rate.value_or(echo_rate(pulse));
  if (rate <= 2 * pulse.high) {
    throw InputError(
        rate_key,
        fmt::format(
            "{:g} Hz would alias a pulse's echo, which is the real field; use more than {:g}, "
            "or leave it out",
            rate, 2 * pulse.high));
  }
  if (spec.duration) {
    if (*spec.duration < shape.half_length()) {
      throw InputError(
          "duration_s",
          fmt::format("{:g} s ends before the pulse has left the antenna; the echo needs {:.3g} s",
                      *spec.duration, longest_wait(plan) + shape.half_length()));
    }
    return {-shape.half_length(), *spec.duration, *spec.duration, *spec.duration, rate};
  }
  const double watched = longest_wait(plan) + shape.half_length();
  double expected = watched + 2 * EchoWatch::hop / echo_rate(pulse);
  if (const auto* times = std::get_if<std::vector<double>>(&spec.output.snapshots)) {
    for (const double time : *times) expected = std::max(expected, time);
  }
  return {-shape.half_length(), watched, expected,
          std::max(expected, 2 * watched + 8 * round_trip(spec)), rate};
}

double comb_rate(const Case& spec, std::vector<double> frequencies) {
  std::ranges::sort(frequencies);
  double closest = HUGE_VAL;
  for (std::size_t k = 1; k < frequencies.size(); ++k)
    closest = std::min(closest, frequencies[k] - frequencies[k - 1]);
  const double rate =
      spec.output.sample_rate.value_or(round_rate(std::min(frequencies.front() / 25, closest)));
  if (closest < rate * (1 - 1e-6)) {
    throw InputError(
        "source.frequency_hz",
        fmt::format(
            "channels {:g} Hz apart cannot be separated at a sample rate of {:g} Hz; space them "
            "wider, or set {} to {:g} or less",
            closest, rate, rate_key, closest));
  }
  return rate;
}

double chirp_rate(Plan& plan, const Chirp& chirp) {
  const Case& spec = plan.spec;
  const double slope = std::abs(chirp.last - chirp.first) / chirp.sweep_time;
  // Rounding loses up to a factor of 2.5, which leaves room for four times the delay in vacuum.
  const double ample =
      2.5 * std::max(slope * 4 * round_trip(spec) / IqReceiver::passband, 500 / chirp.sweep_time);
  const double rate =
      spec.output.sample_rate.value_or(round_rate(std::min(ample, band_of(spec.source).low)));

  std::vector<double> beats;
  beats.reserve(plan.rays.size());
  for (const Ray& ray : plan.rays) beats.push_back(ray.turn == Turn::none ? 0 : slope * ray.delay);
  std::ranges::sort(beats);
  // No rate above the wave's own frequency is allowed, so here only a longer chirp helps.
  const double fastest_beat = IqReceiver::passband * band_of(spec.source).low;
  if (beats[beats.size() / 2] > fastest_beat) {
    throw InputError("source.sweep_time_s",
                     fmt::format("{:g} s is too fast: the echo beats at up to {:.3g} Hz, which no "
                                 "receiver of this band passes; use at least {:.2g}",
                                 chirp.sweep_time, beats.back(),
                                 3 * chirp.sweep_time * beats.back() / fastest_beat));
  }
  if (beats.back() > IqReceiver::passband * rate) {
    const std::string problem = fmt::format(
        "at {:g} Hz the receiver passes beats up to {:.3g} Hz, and the echo's reaches {:.3g} Hz; "
        "set it to at least {:.3g}, "
        "or lengthen source.sweep_time_s",
        rate, IqReceiver::passband * rate, beats.back(),
        1.01 * beats.back() / IqReceiver::passband);
    if (beats[beats.size() / 2] > IqReceiver::passband * rate) throw InputError(rate_key, problem);
    plan.warnings.push_back(fmt::format("{}: {}", rate_key, problem));
  }
  return rate;
}

Timeline receiver_timeline(Plan& plan) {
  const Case& spec = plan.spec;
  const auto* chirp = std::get_if<Chirp>(&spec.source.signal);
  const double duration = chirp ? spec.duration.value_or(chirp->sweep_time) : spec.duration.value();
  if (chirp && duration > chirp->sweep_time * (1 + 1e-9)) {
    throw InputError(
        "duration_s",
        fmt::format("{:g} s goes past the end of the chirp at {:g} s; shorten it, or leave it out",
                    duration, chirp->sweep_time));
  }
  const double rate = chirp ? chirp_rate(plan, *chirp)
                            : comb_rate(spec, std::get<Comb>(spec.source.signal).frequencies);
  const double lowest = band_of(spec.source).low;
  if (rate > lowest) {
    throw InputError(
        rate_key,
        fmt::format("{:g} Hz is above the wave's own frequency; use {:g} or less", rate, lowest));
  }
  if (rate * duration < 1 - 1e-9) {
    throw InputError("duration_s", fmt::format("{:g} s is less than one sample at {:g} Hz (a rate "
                                               "that is at most the channels' spacing); "
                                               "run for at least {:g} s, or raise {}",
                                               duration, rate, 1 / rate, rate_key));
  }
  // Waiting for the echo twice lets its second bounce settle too.
  const double filter = IqReceiver::reach / rate;
  return {-(fade_time(spec.source) + 2 * longest_wait(plan) + filter), duration, duration + filter,
          duration + filter, rate};
}

/// The plasma is held still for a power of two of steps, so that the cases of a batch keep in step.
std::int64_t hold_steps(Plan& plan, const Timeline& timeline, const Motion& motion, double dt) {
  const Case& spec = plan.spec;
  const char* key =
      spec.plasma.fluctuations.empty() ? "plasma.displacement_m" : "plasma.fluctuations";
  const std::size_t channels = tones_of(spec.source).size();
  // Replacing it puts spurious lines at multiples of that rate, of the echo times the phase's step
  // over 2 pi. A lone channel's filter removes them; otherwise they must be 60 dB down themselves.
  const double phase_step = channels == 1 ? 0.1 : 0.006;
  double hold = std::min(
      {100 / band_of(spec.source).high, phase_step / motion.phase_rate, 0.1 / motion.rate});
  if (motion.rate * dt > 0.1) {
    throw InputError(
        key, fmt::format(
                 "the density changes at {:.3g} Hz or more, too fast for a time step of {:.3g} s; "
                 "check the units of its frequency, or raise grid.cells",
                 motion.rate / (2 * pi), dt));
  }
  if (channels > 0) {
    hold = std::min(hold, 0.5 / timeline.sample_rate);
    const double spread = std::max(motion.rate, motion.phase_rate) / (2 * pi);
    if (spread > IqReceiver::passband * timeline.sample_rate) {
      plan.warnings.push_back(
          fmt::format("{}: the plasma changes too fast for {:g} Hz: it moves the echo by {:.3g} "
                      "Hz, which the receiver's filter "
                      "removes; set it to at least {:.2g}",
                      rate_key, timeline.sample_rate, spread, 1.1 * spread / IqReceiver::passband));
    }
  }
  return static_cast<std::int64_t>(
      std::bit_floor(static_cast<std::uint64_t>(std::max(hold / dt, 1.0))));
}

std::vector<double> snapshot_times(const Case& spec, const Timeline& timeline) {
  if (const auto* count = std::get_if<std::size_t>(&spec.output.snapshots)) {
    return *count >= 2 ? evenly_spaced(0, timeline.watched, *count)
                       : std::vector<double>(*count, timeline.watched / 2);
  }
  std::vector<double> times = std::get<std::vector<double>>(spec.output.snapshots);
  std::ranges::sort(times);
  const double end =
      std::holds_alternative<Pulse>(spec.source.signal) ? timeline.expected : timeline.watched;
  for (const double time : times) {
    if (time >= timeline.start && time <= end * (1 + 1e-9)) continue;
    throw InputError(
        "output.snapshots",
        fmt::format("{:g} s is outside the run, which goes from {:.3g} to {:g} s; remove it, "
                    "or change duration_s",
                    time, timeline.start, end));
  }
  return times;
}

}  // namespace

Timeline make_timeline(Plan& plan) {
  const auto* pulse = std::get_if<Pulse>(&plan.spec.source.signal);
  return pulse ? pulse_timeline(plan, *pulse) : receiver_timeline(plan);
}

Schedule make_schedule(Plan& plan, const Timeline& timeline, const std::optional<Motion>& motion,
                       double dt) {
  const Case& spec = plan.spec;
  const double steps = (timeline.latest - timeline.start) / dt;
  if (steps > limits::steps) {
    const char* key = spec.duration                                       ? "duration_s"
                      : std::holds_alternative<Chirp>(spec.source.signal) ? "source.sweep_time_s"
                                                                          : "output.snapshots";
    throw InputError(key, fmt::format("a run of {:g} s takes {:.3g} steps, and the limit is {:g}; "
                                      "times are in seconds: shorten it, "
                                      "or use fewer cells",
                                      timeline.latest, steps, limits::steps));
  }
  const std::size_t channels = tones_of(spec.source).size();
  const double samples =
      std::floor((channels > 0 ? timeline.watched : timeline.expected - timeline.start) *
                     timeline.sample_rate +
                 1e-6) +
      1;
  if (samples * static_cast<double>(std::max<std::size_t>(channels, 1)) >
      limits::receiver_samples) {
    throw InputError(
        rate_key,
        fmt::format(
            "{:g} Hz gives {:.3g} samples a channel, and the limit is {:g} in all; lower it, or "
            "shorten the run",
            timeline.sample_rate, samples, limits::receiver_samples));
  }

  Schedule schedule;
  schedule.dt = dt;
  schedule.lead_steps = static_cast<std::int64_t>(std::ceil(-timeline.start / dt));
  const auto steps_to = [&](double time) { return schedule.lead_steps + std::llround(time / dt); };
  schedule.expected_steps = steps_to(timeline.expected) + Resampler::reach;
  schedule.most_steps = steps_to(timeline.latest) + Resampler::reach;
  schedule.sample_rate = timeline.sample_rate;
  schedule.samples = static_cast<std::size_t>(samples);
  for (const double time : snapshot_times(spec, timeline))
    schedule.snapshot_steps.push_back(steps_to(time));
  if (motion) schedule.hold_steps = hold_steps(plan, timeline, *motion, dt);
  return schedule;
}

}  // namespace yeecho
