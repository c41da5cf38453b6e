#include "solver/interface/solver.hpp"

#include "solver/core/stopwatch.hpp"
#include "solver/signal/frozen/tones.hpp"
#include "solver/signal/sampling.hpp"

namespace yeecho {

Refinement CasePlan::refined(const Result& /*result*/) const {
  return {numerics().cells ? nullptr : finer(), "a finer grid"};
}

std::string raise_sample_rate(const CasePlan& plan, const Result& result, Choices& chosen) {
  const Experiment& experiment = plan.experiment();
  if (result.budget.filtered_out.error == 0 || experiment.output.sample_rate) return "";
  const double rate = plan.cost().sample_rate;
  if (rate >= fastest_sample_rate(experiment.waveform())) return "";
  // A static plasma loses only a chirp's ringing, which fades about as the inverse of its beat.
  // A large loss is the main echo's and says little of that, so one step is bounded.
  constexpr double largest_step = 8;
  const double fainter = result.budget.filtered_out.error / frozen::noticeable_loss;
  chosen.least_sample_rate =
      rate * (changes(experiment.plasma) ? 2 : std::clamp(fainter, 2.0, largest_step));
  return "a higher sample rate";
}

double Engine::predict_seconds(const CasePlan& plan, std::size_t /*copies*/) const {
  constexpr double timing_seconds = 0.2;
  constexpr double longest_timing = 2;
  const Stopwatch stopwatch;
  double done = 0;
  const auto watch = [&](double fraction) {
    done = fraction;
    // At 1, a solver goes over what was too coarse, and that has no progress to judge by.
    return stopwatch.seconds() < (done > 0 && done < 1 ? timing_seconds : longest_timing);
  };
  const Observer observer{.wave = [](std::size_t, const WaveField&) {}, .progress = watch};
  if (run(std::array{&plan}, observer).front().status == Status::complete) done = 1;
  return done > 0 ? stopwatch.seconds() / done : plan.cost().core_seconds;
}

bool Engine::run_segments(const CasePlan&, std::size_t, std::size_t, const Observer&) const {
  throw std::logic_error("a solver whose plans have time segments must run them");
}

std::vector<Result> run_in_turn(std::span<const CasePlan* const> plans, const Observer& observer,
                                const SolveOne& solve) {
  std::vector<Result> results;
  const double part = 1 / static_cast<double>(plans.size());
  for (const CasePlan* plan : plans) {
    const double done = part * static_cast<double>(results.size());
    std::function<void(const WaveField&)> wave;
    if (observer.wave) wave = std::bind_front(observer.wave, results.size());
    results.push_back(solve(*plan, wave, Progress(observer.progress).part(done, done + part)));
  }
  return results;
}

}  // namespace yeecho
