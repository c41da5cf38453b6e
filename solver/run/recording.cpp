#include "solver/run/recording.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "solver/receiver/echo_recorder.hpp"
#include "solver/receiver/echo_watch.hpp"
#include "solver/receiver/iq_receiver.hpp"
#include "solver/receiver/reflection.hpp"
#include "solver/run/outlook.hpp"

namespace yeecho {
namespace {

class PulseRecording : public Recording {
 public:
  PulseRecording(const Plan& plan, const Pulse& pulse)
      : plan_(plan),
        pulse_(pulse),
        recorder_(pulse, plan.schedule, echo_rate(pulse)),
        watch_(pulse) {
    if (plan.spec.output.echo && plan.schedule.sample_rate != echo_rate(pulse)) {
      at_own_rate_.emplace(pulse, plan.schedule, plan.schedule.sample_rate);
    }
  }

  void take(std::span<const double> co, std::span<const double> cross) override {
    recorder_.take(co, cross);
    if (at_own_rate_) at_own_rate_->take(co, cross);
    const Schedule& schedule = plan_.schedule;
    while (!over_at_ && schedule.most_steps > schedule.expected_steps) {
      if (!watch_.look(recorder_.so_far())) break;
      if (may_end_at(watch_.seen())) over_at_ = recorder_.steps_for(watch_.seen());
    }
  }

  [[nodiscard]] std::optional<std::int64_t> end() const override {
    const Schedule& schedule = plan_.schedule;
    return schedule.most_steps == schedule.expected_steps ? schedule.most_steps : over_at_;
  }

  [[nodiscard]] std::int64_t soonest_end() const override {
    if (const auto known = end()) return *known;
    std::size_t samples = watch_.seen() + EchoWatch::hop;
    while (!may_end_at(samples)) samples += EchoWatch::hop;
    return recorder_.steps_for(samples);
  }

  void finish(Result& result) const override {
    if (plan_.spec.output.echo)
      result.echo = (at_own_rate_ ? *at_own_rate_ : recorder_).echo(result.steps);
    if (result.status != Status::complete) return;

    Echo echo = recorder_.echo(result.steps);
    if (const auto late = watch_.still_arriving(echo); late && taper(echo) >= EchoWatch::hop) {
      result.warnings.push_back(
          fmt::format("duration_s: the echo at {} is not all back when the run ends at {:.3g} s; "
                      "set a longer one",
                      in_gigahertz(*late), echo.time.back()));
    }
    const std::vector<double>& frequencies = plan_.spec.output.frequencies;
    const Ray ray = Optics(plan_.plasma, plan_.spec.grid.far_end)
                        .trace(plan_.mode, std::ranges::min(frequencies));
    const bool turns = ray.turn == Turn::cutoff || ray.turn == Turn::wall;
    const std::size_t faded = taper(echo);
    result.reflection =
        reflection_of(std::move(echo), pulse_, frequencies, faded, turns ? ray.phase : 0);
  }

 private:
  [[nodiscard]] bool may_end_at(std::size_t samples) const {
    const std::int64_t steps = recorder_.steps_for(samples);
    return steps >= plan_.schedule.most_steps ||
           (steps >= plan_.schedule.expected_steps && samples >= watch_.soonest_over());
  }

  /// The samples to fade at the end: fewer if a short `duration_s` leaves the echo no more room.
  [[nodiscard]] std::size_t taper(const Echo& echo) const {
    const double spare = echo.time.back() - plan_.last_echo - PulseShape(pulse_).half_length();
    constexpr double most = 2 * EchoWatch::hop;
    const double samples = plan_.spec.duration ? spare * echo_rate(pulse_) : most;
    return static_cast<std::size_t>(std::clamp<double>(samples, 16, most));
  }

  const Plan& plan_;
  Pulse pulse_;
  EchoRecorder recorder_;
  std::optional<EchoRecorder> at_own_rate_;
  EchoWatch watch_;
  std::optional<std::int64_t> over_at_;
};

class ToneRecording : public Recording {
 public:
  explicit ToneRecording(const Plan& plan)
      : end_(plan.schedule.expected_steps),
        receiver_(tones_of(plan.spec.source), plan.launched.high, plan.schedule,
                  plan.schedule.sample_rate, plan.schedule.samples) {}

  void take(std::span<const double> co, std::span<const double> cross) override {
    receiver_.take(co, cross);
  }
  [[nodiscard]] std::optional<std::int64_t> end() const override { return end_; }
  void finish(Result& result) const override { result.reception = receiver_.reception(); }

 private:
  std::int64_t end_;
  IqReceiver receiver_;
};

}  // namespace

std::unique_ptr<Recording> make_recording(const Plan& plan) {
  if (const auto* pulse = std::get_if<Pulse>(&plan.spec.source.signal))
    return std::make_unique<PulseRecording>(plan, *pulse);
  return std::make_unique<ToneRecording>(plan);
}

}  // namespace yeecho
