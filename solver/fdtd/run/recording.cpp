#include "solver/fdtd/run/recording.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "solver/fdtd/backends/host_segments.hpp"
#include "solver/fdtd/run/unfinished.hpp"
#include "solver/fdtd/segments/receiver.hpp"
#include "solver/signal/decay_criterion.hpp"
#include "solver/signal/echo_recorder.hpp"
#include "solver/signal/reflection.hpp"

namespace yeecho::fdtd {
namespace {

/// An echo that is over within this many times the expected steps has not rung. It is not checked,
/// since that takes as long as a GPU takes for the whole case.
constexpr std::int64_t prompt_end = 2;
/// A reflection has settled when a longer record changes it by less than this fraction of the
/// tolerance.
constexpr double settled_fraction = 0.1;

/// "auto" leaves this fraction of the tolerance to the end of the record.
constexpr double left_by_grid = 0.5;

class PulseRecording : public Recording {
 public:
  PulseRecording(const Plan& plan, const PulseShape& pulse)
      : plan_(plan),
        pulse_(pulse),
        recorder_(pulse, plan.schedule, echo_rate(pulse)),
        decay_(pulse, left_by_grid * plan.design.tolerated_echo),
        usual_limit_(plan.schedule.lead_steps +
                     std::llround(plan.timeline.latest_end / plan.schedule.dt) + Resampler::reach) {
    if (plan.experiment.output.echo && plan.timeline.sample_rate != echo_rate(pulse)) {
      at_own_rate_.emplace(pulse, plan.schedule, plan.timeline.sample_rate);
    }
  }

  void take(std::span<const double> co, std::span<const double> cross) override {
    recorder_.take(co, cross);
    if (at_own_rate_) at_own_rate_->take(co, cross);
    const Schedule& schedule = plan_.schedule;
    while (!over_at_ && schedule.most_steps > schedule.expected_steps) {
      if (!decay_.advance(recorder_.so_far())) break;
      if (may_end_at(decay_.samples_checked())) end_or_prolong(decay_.samples_checked());
    }
  }

  [[nodiscard]] std::optional<std::int64_t> end() const override {
    const Schedule& schedule = plan_.schedule;
    return schedule.most_steps == schedule.expected_steps ? schedule.most_steps : over_at_;
  }

  [[nodiscard]] std::int64_t earliest_end() const override {
    if (const auto known = end()) return *known;
    std::size_t samples = decay_.samples_checked() + DecayCriterion::hop;
    while (!may_end_at(samples)) samples += DecayCriterion::hop;
    return recorder_.steps_for(samples);
  }

  void finish(Result& result) const override {
    if (plan_.experiment.output.echo)
      result.echo = (at_own_rate_ ? *at_own_rate_ : recorder_).echo(result.steps);
    if (result.status != Status::complete) return;

    result.unsettled = unsettled_;
    Echo echo = recorder_.echo(result.steps);
    if (!unfinished_.empty()) {
      std::vector<double> gigahertz = unfinished_;
      for (double& frequency : gigahertz) frequency /= 1e9;
      result.warnings.push_back(
          {"unfinished_echo", "duration_s",
           fmt::format(
               "the echo is not all back when the run ends at {:.3g} s, above all at {:.5g} "
               "GHz; set a longer one, or use \"solver\": \"frequency\"",
               echo.time.back(), fmt::join(gigahertz, ", "))});
    } else if (const auto late = decay_.still_arriving(echo);
               late && !checked_ && taper(echo) >= DecayCriterion::hop) {
      result.warnings.push_back(
          {"unfinished_echo", "duration_s",
           fmt::format(
               "the echo at {} is not all back when the run ends at {:.3g} s; set a longer one",
               in_gigahertz(*late), echo.time.back())});
    }
    result.reflection =
        checked_at_ == result.steps ? last_reflection_.value() : reflection(std::move(echo));
  }

 private:
  [[nodiscard]] Reflection reflection(Echo echo) const {
    const std::vector<double>& frequencies = plan_.experiment.output.frequencies;
    const Ray ray = RayTracer(plan_.plasma(), plan_.experiment.far_end)
                        .trace(plan_.preview.polarization.mode, std::ranges::min(frequencies));
    const std::size_t tapered = taper(echo);
    return reflection_of(std::move(echo), pulse_, frequencies, tapered,
                         ray.is_reflected() ? ray.phase : 0);
  }

  [[nodiscard]] bool may_end_at(std::size_t samples) const {
    if (prolonged_to_) return samples >= *prolonged_to_;
    const std::int64_t steps = recorder_.steps_for(samples);
    return steps >= usual_limit_ ||
           (steps >= plan_.schedule.expected_steps && samples >= decay_.earliest_stop());
  }

  /// A changing plasma has no exact solution, so its record is compared with the shorter one
  /// before.
  bool has_settled(const Reflection& now, const Reflection& before) {
    unsettled_ = {};
    for (std::size_t k = 0; k < now.frequency.size(); ++k) {
      const double change = distance({now.co[k], now.cross[k]}, {before.co[k], before.cross[k]});
      if (change > settled_fraction * plan_.numerics.tolerance)
        unsettled_.take({change, now.frequency[k], plan_.timeline.record_end});
    }
    return unsettled_.error == 0;
  }

  bool is_finished_after(std::int64_t steps) {
    const bool moves = changes(plan_.experiment.plasma);
    if (!moves && !plan_.exact) return true;  // A caller drives it.
    const std::optional<Reflection> before =
        std::exchange(last_reflection_, reflection(recorder_.echo(steps)));
    checked_at_ = steps;
    const Reflection& now = last_reflection_.value();
    if (moves) return before && has_settled(now, *before);
    unfinished_ = unfinished_frequencies(plan_, now);
    checked_ = true;
    return unfinished_.empty();
  }

  /// A record that has rung, and whose reflection is still wrong, is doubled if there is room.
  void end_or_prolong(std::size_t samples) {
    constexpr std::size_t hop = DecayCriterion::hop;
    const std::int64_t steps = recorder_.steps_for(samples);
    const bool has_rung =
        steps >= std::min(usual_limit_, prompt_end * plan_.schedule.expected_steps);
    const bool go_on = has_rung && !is_finished_after(steps);
    std::size_t longer = samples;
    while (go_on && longer < 2 * samples &&
           recorder_.steps_for(longer + hop) <= plan_.schedule.most_steps)
      longer += hop;
    if (longer > samples) {
      prolonged_to_ = longer;
    } else {
      over_at_ = steps;
    }
  }

  /// The samples to taper at the end: fewer if a short `duration_s` leaves the echo no more room.
  /// A prolonged record is tapered over its last half, which keeps a wave that still rings out of
  /// the frequencies next to it.
  [[nodiscard]] std::size_t taper(const Echo& echo) const {
    if (prolonged_to_) return echo.time.size() / 2;
    const double spare = echo.time.back() - plan_.preview.longest_delay - pulse_.half_length();
    constexpr double fewest = 16;  // A few periods, so that the end is no jump.
    constexpr double most = 2 * DecayCriterion::hop;
    const double samples = plan_.experiment.duration ? spare * echo_rate(pulse_) : most;
    return static_cast<std::size_t>(std::clamp<double>(samples, fewest, most));
  }

  const Plan& plan_;
  const PulseShape& pulse_;
  EchoRecorder recorder_;
  std::optional<EchoRecorder> at_own_rate_;
  DecayCriterion decay_;
  std::int64_t usual_limit_;                 ///< The most steps, unless the run is prolonged.
  std::optional<std::size_t> prolonged_to_;  ///< In samples.
  bool checked_ = false;                     ///< Whether `unfinished_` is known.
  std::vector<double> unfinished_;
  std::optional<std::int64_t> over_at_;
  std::optional<std::int64_t> checked_at_;  ///< The steps that gave `last_reflection_`.
  std::optional<Reflection> last_reflection_;
  LargestError unsettled_;
};

/// For a caller that drives a case of tones. It mixes each bin as soon as that is full.
class ToneRecording : public Recording {
 public:
  explicit ToneRecording(const Plan& plan) : plan_(plan) {}

  void take(std::span<const double> co, std::span<const double> cross) override {
    for (std::size_t n = 0; n < co.size(); ++n) {
      const auto place = static_cast<std::size_t>(steps_++ % format_.steps);
      bin_[place] = co[n];
      if (!cross.empty()) bin_[format_.steps + place] = -cross[n];
      if (steps_ % format_.steps != 0) continue;
      const std::int64_t first = steps_ - format_.steps;
      filter_bins(plan_, format_, first, mix(format_, tones_, plan_.schedule, first, bin_),
                  samples_);
    }
  }

  [[nodiscard]] std::optional<std::int64_t> end() const override {
    return plan_.schedule.expected_steps;
  }

  void finish(Result& result) const override {
    Reception& reception =
        result.reception.emplace(Reception{{}, std::vector<Channel>(tones_.size())});
    label(reception, tones_, plan_.timeline.sample_rate, 0,
          complete_samples(plan_, steps_ - steps_ % format_.steps));
    add_samples(samples_, format_, reception.channels);
  }

 private:
  const Plan& plan_;
  std::vector<Tone> tones_ = plan_.experiment.waveform().tones();
  BlockFormat format_ = one_bin_format(plan_);
  std::vector<double> bin_ =
      std::vector<double>(std::size_t(format_.steps) * format_.polarizations());
  std::int64_t steps_ = 0;
  IqSamples samples_;
};

}  // namespace

std::unique_ptr<Recording> make_recording(const Plan& plan) {
  if (const PulseShape* pulse = plan.experiment.waveform().pulse())
    return std::make_unique<PulseRecording>(plan, *pulse);
  return std::make_unique<ToneRecording>(plan);
}

}  // namespace yeecho::fdtd
