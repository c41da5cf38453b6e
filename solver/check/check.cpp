#include "solver/check/check.hpp"

#include <algorithm>

#include "solver/core/constants.hpp"

namespace yeecho {
namespace {

/// A delay may be off by this many times the tolerance, relative to itself or to light's round
/// trip.
constexpr double delay_leeway = 10;

double miss_of(const Reflection& reflection, std::size_t k, const Experiment& experiment) {
  const double scale = delay_leeway * std::fmax(2 * experiment.length / speed_of_light,
                                                std::abs(reflection.group_delay[k]));
  return std::fmax(reflection.error[k],
                   std::abs(reflection.co[k]) * reflection.delay_error[k] / scale);
}

}  // namespace

Deviation deviation_from(const CasePlan& finer, const Engine& engine, const Signals& signals,
                         const Progress& progress) {
  const Observer observer{.progress = [&](double fraction) { return progress.goes_on(fraction); }};
  Deviation deviation =
      compare(signals, completed(engine.run_unchecked(std::array{&finer}, observer)));
  // The finer plan keeps up to a quarter of the error.
  for (ValueDeviation& value : deviation) value.own_error = value.distance / 3;
  return deviation;
}

std::vector<std::size_t> values_that_miss(const Reflection& reflection,
                                          const Experiment& experiment, double tolerance) {
  std::vector<std::size_t> missed;
  for (std::size_t k = 0; k < reflection.frequency.size(); ++k) {
    if (!(miss_of(reflection, k, experiment) <= tolerance)) missed.push_back(k);
  }
  return missed;
}

void state_errors(Result& result, const Deviation& deviation, const Experiment& experiment) {
  result.verified_error = 0;
  result.budget = {};
  if (auto& reflection = result.reflection) {
    reflection->error.resize(deviation.size());
    reflection->delay_error.resize(deviation.size());
    reflection->replaced.assign(deviation.size(), 0);
  }
  for (std::size_t k = 0; k < deviation.size(); ++k) {
    const ValueDeviation& value = deviation[k];
    double miss = value.upper_bound();
    const double error = value.filtered_out > 0 ? std::fmax(miss, value.filtered_out) : miss;
    if (auto& reflection = result.reflection) {
      reflection->error[k] = error;
      reflection->delay_error[k] = value.delay;
      miss = miss_of(*reflection, k, experiment);
    } else {
      const std::size_t samples = result.reception->time.size();
      std::vector<double>& errors = result.reception->channels[k / samples].error;
      errors.resize(samples);
      errors[k % samples] = error;
    }
    result.verified_error = std::fmax(*result.verified_error, error);
    result.budget.miss.take(located(result, k, miss));
    result.budget.filtered_out.take(located(result, k, value.filtered_out));
  }
}

Verification verify(const Solver& solver, const Case& one, Signals signals,
                    const Progress& progress) {
  if (is_hot(one.experiment.plasma)) HotEcho(one.experiment).remove(one.experiment, signals);
  if (auto compared = solver.compare(one, signals, progress)) return std::move(*compared);
  const auto finer = solver.plan(one)->finer();
  const auto engine =
      solver.start({.kind = BackendKind::cpu})({*finer, finer->cost().core_seconds}).backend;
  const Deviation deviation = deviation_from(*finer, *engine, signals, progress);
  const auto largest = std::ranges::max_element(deviation, {}, &ValueDeviation::upper_bound);
  return {.largest = located(signals, largest - deviation.begin(), largest->upper_bound()),
          .values = deviation.size(),
          .may_miss_errors = true,  // Such as what the receiver's filter removes from both.
          .reference = "a finer run",
          .way_out = "heed the file's /warnings, or raise grid.cells if they name no other cause"};
}

}  // namespace yeecho
