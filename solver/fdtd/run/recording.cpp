#include "solver/fdtd/run/recording.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "solver/fdtd/backends/host_segments.hpp"
#include "solver/fdtd/segments/receiver.hpp"
#include "solver/signal/decay_criterion.hpp"
#include "solver/signal/echo_recorder.hpp"
#include "solver/signal/reflection.hpp"

namespace yeecho::fdtd {
namespace {

/// "auto" leaves this fraction of the tolerance to the end of the record.
constexpr double left_by_grid = 0.5;

/// A run that still rings at this many times its expected length has its reflection found from time
/// to time, each at this many times the length before.
constexpr double first_trial = 1.6;
constexpr double trial_ratio = 1.15;
/// It ends when two trials in a row agree to this fraction of the tolerance.
constexpr double settled_fraction = 0.3;

/// With "auto", ringing below this fraction of the tolerance is not worth a fit.
constexpr double noise_fraction = 2e-4;

/// A density that changes much can raise a wave's frequency.
bool holds_more_than_pulse(const Plan& plan) {
  const Plasma& plasma = plan.experiment.plasma;
  return changes(plasma) || plasma.max_density;
}

class PulseRecording : public Recording {
 public:
  PulseRecording(const Plan& plan, const PulseShape& pulse)
      : plan_(plan),
        rate_(echo_rate(pulse, holds_more_than_pulse(plan))),
        pulse_(pulse, plan.schedule.dt, rate_),
        recorder_(pulse, plan.schedule, rate_, pulse_.width()),
        decay_(pulse_, rate_, left_by_grid * plan.design.tolerated_echo) {
    if (plan.experiment.output.echo)
      stored_.emplace(pulse, plan.schedule, plan.timeline.sample_rate);
  }

  void take(std::span<const double> co, std::span<const double> cross) override {
    recorder_.take(co, cross);
    if (stored_) stored_->take(co, cross);
    const Schedule& schedule = plan_.schedule;
    while (!over_at_ && schedule.most_steps > schedule.expected_steps) {
      if (!decay_.advance(recorder_.so_far())) break;
      if (may_end_at(decay_.samples_checked()) || has_settled())
        over_at_ = recorder_.steps_for(decay_.samples_checked());
    }
  }

  [[nodiscard]] std::optional<std::int64_t> end() const override {
    const Schedule& schedule = plan_.schedule;
    return schedule.most_steps == schedule.expected_steps ? schedule.most_steps : over_at_;
  }

  [[nodiscard]] std::int64_t earliest_end() const override {
    if (const auto known = end()) return *known;
    std::size_t samples = decay_.samples_checked() + decay_.hop();
    while (!may_end_at(samples) && recorder_.steps_for(samples) < next_trial_)
      samples += decay_.hop();
    return recorder_.steps_for(samples);
  }

  void finish(Result& result) const override {
    if (stored_) result.echo = stored_->echo(result.steps);
    if (result.status != Status::complete) return;

    Echo echo = recorder_.echo(result.steps);
    const std::optional<Band> late = decay_.still_arriving(echo);
    // A caller's run is not checked.
    if (late && plan_.control == Control::caller && taper(echo) >= decay_.hop()) {
      result.warnings.push_back(
          {"late_echo", "duration_s",
           fmt::format(
               "the echo at {} is not all back when the run ends at {:.3g} s; set a longer one",
               in_gigahertz(*late), echo.time.back())});
    }
    const std::vector<double>& frequencies = plan_.experiment.output.frequencies;
    const Ray ray = ray_at(std::ranges::min(frequencies));
    // A trapped wave can leak out too faintly for the decay criterion, so a refined run counts as
    // ringing.
    result.still_rings = late || plan_.numerics.chosen.wait > 1 ||
                         (over_at_ && decay_.samples_checked() < decay_.earliest_stop());
    const Ending ending = result.still_rings ? fitted_ending(echo) : Ending{taper(echo)};
    result.reflection = reflection_of(std::move(echo), rate_, pulse_, frequencies, ending,
                                      ray.is_reflected() ? ray.phase : 0);
    follow_optics(*result.reflection, plan_.preview);
  }

 private:
  [[nodiscard]] Ending fitted_ending(const Echo& echo) const {
    return {taper(echo), plan_.preview.longest_delay + pulse_.half_length(),
            std::max(Ending().noise, noise_fraction * plan_.design.tolerated_echo)};
  }

  [[nodiscard]] Ray ray_at(double frequency) const {
    const Preview& preview = plan_.preview;
    if (preview.rays.front().frequency == frequency) return preview.rays.front();
    return RayTracer(plan_.plasma(), plan_.experiment.far_end)
        .trace(preview.polarization.mode, frequency);
  }

  /// Whether the fitted tail already stands for the rest of the ringing. Only the frequencies that
  /// still ring are tried.
  bool has_settled() {
    const std::int64_t steps = recorder_.steps_for(decay_.samples_checked());
    const std::optional<Band>& band = decay_.audible();
    if (steps < next_trial_) return false;
    next_trial_ = std::llround(trial_ratio * static_cast<double>(steps));
    if (!band) return false;
    std::vector<double> ringing;
    std::ranges::copy_if(
        plan_.experiment.output.frequencies, std::back_inserter(ringing), [&](double f) {
          return f > band->low - decay_.resolution() && f < band->high + decay_.resolution();
        });
    if (ringing.empty()) return true;
    const Echo echo = recorder_.echo(steps);
    const Reflection found =
        reflection_of(echo, rate_, pulse_, ringing, fitted_ending(echo), std::nullopt);
    bool agrees = true;
    std::map<double, Response> trial;
    for (std::size_t k = 0; k < ringing.size(); ++k) {
      const Response& now = trial[ringing[k]] = {found.co[k], found.cross[k]};
      const auto before = last_trial_.find(ringing[k]);
      agrees = agrees && before != last_trial_.end() &&
               distance(now, before->second) < settled_fraction * plan_.numerics.tolerance;
    }
    last_trial_ = std::move(trial);
    return agrees;
  }

  [[nodiscard]] bool may_end_at(std::size_t samples) const {
    return recorder_.steps_for(samples + decay_.hop()) > plan_.schedule.most_steps ||
           (recorder_.steps_for(samples) >= plan_.schedule.expected_steps &&
            samples >= decay_.earliest_stop());
  }

  /// The samples to taper at the end: fewer if a short `duration_s` leaves the echo no more room.
  [[nodiscard]] std::size_t taper(const Echo& echo) const {
    const double spare = echo.time.back() - plan_.preview.longest_delay - pulse_.half_length();
    const double fewest =
        2.7 * rate_ / pulse_.band().high;  // A few periods, so the end is no jump.
    const auto most = static_cast<double>(2 * decay_.hop());
    return static_cast<std::size_t>(
        std::clamp(plan_.experiment.duration ? spare * rate_ : most, fewest, most));
  }

  const Plan& plan_;
  double rate_;
  AveragedPulse pulse_;
  EchoRecorder recorder_;
  std::optional<EchoRecorder> stored_;  ///< For the file, at the rate that the user wants.
  DecayCriterion decay_;
  std::optional<std::int64_t> over_at_;
  /// Only a run with an exact reflection can end early, since that gives it the turns of its phase.
  std::int64_t next_trial_ =
      plan_.exact ? std::llround(first_trial * static_cast<double>(plan_.schedule.expected_steps))
                  : std::numeric_limits<std::int64_t>::max();
  std::map<double, Response> last_trial_;  ///< By frequency.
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
