#include "solver/check/refine.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "solver/check/check.hpp"
#include "solver/core/constants.hpp"
#include "solver/signal/sampling.hpp"

namespace yeecho {
namespace {

/// This fraction of a pulse's frequencies may take the last resort.
constexpr double most_given_up = 0.1;

/// The seconds of a core that a refined run and its check may take, or a factor on those.
struct Effort {
  double most;
  double before_last_resort;
};

// The bounds on refinement. Its effort is a fixed time, or a multiple of the first run's work.
constexpr std::size_t most_refinements = 5;
constexpr int most_stalls = 3;
/// A stall leaves more of the miss than this. An error of first order in the cells leaves half.
constexpr double stalled_fraction = 0.7;
constexpr Effort fixed_seconds{200, 2};
constexpr Effort times_first{64, 16};
/// A check by a finer run makes the work about this many times larger.
constexpr double with_finer_run = 8;

/// The last few frequencies of a pulse may ring for longer than any run. In a static plasma, they
/// take the check's own values. In a changing one, a faint echo can come so late that it spoils
/// only the delay, which is then not stated. This lists those frequencies, if that keeps the
/// tolerance.
std::vector<std::size_t> left_to_last_resort(const CasePlan& plan, const Result& result) {
  if (!result.reflection || result.reflection->delay_error.empty() ||
      is_limited_by_user(plan.experiment(), plan.numerics()))
    return {};
  const double tolerance = plan.numerics().tolerance;
  const std::vector<double>& errors =
      (result.reference ? result.reference : result.reflection)->error;
  std::vector<std::size_t> missed =
      values_that_miss(*result.reflection, plan.experiment(), tolerance);
  if (static_cast<double>(missed.size()) > most_given_up * static_cast<double>(errors.size()) ||
      std::ranges::any_of(missed, [&](std::size_t k) { return !(errors[k] <= tolerance); }))
    missed.clear();
  return missed;
}

void take_last_resort(Result& result, std::span<const std::size_t> missed) {
  Reflection& reflection = *result.reflection;
  for (const std::size_t k : missed) {
    reflection.group_delay[k] = reflection.delay_error[k] = NAN;
    if (!result.reference) continue;
    const Reflection& reference = *result.reference;
    reflection.co[k] = reference.co[k];
    reflection.cross[k] = reference.cross[k];
    reflection.phase[k] = nearest_branch(std::arg(reference.co[k]), reflection.phase[k]);
    reflection.group_delay[k] = reference.group_delay[k];
    reflection.error[k] = reference.error[k];
    reflection.replaced[k] = 1;
  }
  result.verified_error = std::ranges::max(reflection.error);
  result.budget.miss = {};
}

std::string in_words(const LargestError& error, const Experiment& experiment) {
  const bool has_time = experiment.waveform().pulse() == nullptr && changes(experiment.plasma);
  return fmt::format("{:.2g} at {:.5g} GHz{}", error.error, error.frequency / 1e9,
                     has_time ? fmt::format(" and t = {:.4g} s", error.time) : "");
}

Warning warning_of_loss(const CasePlan& plan, const LargestError& loss) {
  const Waveform& waveform = plan.experiment().waveform();
  const double rate = plan.cost().sample_rate;
  const std::string text =
      fmt::format("the echo leaves the receiver's band, whose filter changes it by {}; ",
                  in_words(loss, plan.experiment()));
  if (outruns_receivers(waveform, rate))
    return {"beat_out_of_band", "source.sweep_time_s",
            text + "no receiver of this band can be faster, so lengthen the chirp"};
  return {"verified_error", "output.sample_rate_hz",
          text + (rate < fastest_sample_rate(waveform)
                      ? fmt::format("raise it from {:g} Hz", rate)
                      : "no receiver of these tones can be faster, so launch fewer at a time")};
}

/// For a complete result that will not be refined any further.
void conclude(const CasePlan& plan, Result& result) {
  const Experiment& experiment = plan.experiment();
  if (const auto missed = left_to_last_resort(plan, result); !missed.empty())
    take_last_resort(result, missed);

  const ErrorBudget& budget = result.budget;
  if (budget.filtered_out.error > 0)
    result.warnings.push_back(warning_of_loss(plan, budget.filtered_out));
  if (budget.miss.error <= plan.numerics().tolerance) return;
  const std::string text =
      fmt::format("{} {}, above the tolerance of {:g}{}; {}",
                  result.reflection && budget.miss.error > *result.verified_error
                      ? "the group delay has an error that counts as"
                      : "the result is off by",
                  in_words(budget.miss, experiment), plan.numerics().tolerance,
                  budget.cells == 0 ? "" : fmt::format(". The grid's part is {:.2g}", budget.grid),
                  budget.advice);
  if (is_limited_by_user(experiment, plan.numerics())) {
    result.warnings.push_back({"verified_error", "verified_error", text});
  } else {
    result.fail(RunError("grid.phase_tolerance_rad", "refinement could not keep it: " + text));
  }
}

/// The solvers and their checks know only the fluid, so this comes last.
void finish_signals(const CasePlan& plan, Result& result) {
  if (plan.hot) plan.hot->apply(plan.experiment(), result);
  for (std::size_t k = 0; result.reflection && k < result.reflection->error.size(); ++k) {
    Reflection& reflection = *result.reflection;
    // An echo that is all error lies a little above that error as often as below it.
    constexpr double margin = 1.1;
    if (std::abs(reflection.co[k]) <= margin * result.error_scale * reflection.error[k])
      reflection.phase[k] = reflection.group_delay[k] = NAN;
  }
}

/// Gives each run of a lone case its own keys, so that a refined run can be resumed too.
class KeysOfOneRun : public SegmentStore {
 public:
  explicit KeysOfOneRun(SegmentStore* store) : store_(store) {}
  [[nodiscard]] bool has(std::size_t key) const override { return store_->has(first_ + key); }
  [[nodiscard]] SegmentData recall(std::size_t key) const override {
    return store_->recall(first_ + key);
  }
  void keep(std::size_t key, SegmentData data) override {
    store_->keep(first_ + key, std::move(data));
  }
  void move_on(const CasePlan& done) { first_ += 2 * done.cost().segments; }

 private:
  SegmentStore* store_;
  std::size_t first_ = 0;
};

/// The work of a plan, if it is checked as this result was.
double checked_seconds(const CasePlan& plan, const Result& result) {
  return plan.cost().core_seconds *
         (result.verified_on == VerifiedOn::finer_grid ? with_finer_run : 1);
}

/// A pulse that rings takes more than was planned, but that is no reason to put off the last
/// resort.
Effort effort_after(const CasePlan& plan, const Result& first) {
  const double planned = checked_seconds(plan, first);
  const double overrun = static_cast<double>(first.stepped_updates) / plan.cost().work;
  return {std::max(fixed_seconds.most, times_first.most * planned * std::max(1.0, overrun)),
          std::max(fixed_seconds.before_last_resort, times_first.before_last_resort * planned)};
}

/// The plan to try next, if the result misses and more effort is worth it. `before` is the result
/// of the run before it, if there was one.
Refinement next_refinement(const CasePlan& plan, Result& result, const Result& before,
                           const Effort& effort) {
  const double miss = result.budget.miss.error;
  if (miss <= plan.numerics().tolerance && result.budget.filtered_out.error == 0) return {};
  const bool has_last_resort = !left_to_last_resort(plan, result).empty();
  const bool has_stalled = std::min(miss, before.budget.miss.error) > plan.numerics().tolerance &&
                           miss > stalled_fraction * before.budget.miss.error;
  result.budget.stalls = before.budget.stalls + (has_stalled ? 1 : 0);
  if (result.refinements.size() >= most_refinements || result.budget.stalls >= most_stalls ||
      (has_stalled && has_last_resort))
    return {};
  Refinement next = plan.refined(result);
  if (!next.plan) return {};
  // A refinement halves even an error of first order. If that is enough, one may pass the bound.
  const bool is_nearly_right = miss / 2 < plan.numerics().tolerance;
  const bool is_affordable =
      has_last_resort ? checked_seconds(*next.plan, result) <= effort.before_last_resort
                      : checked_seconds(is_nearly_right ? plan : *next.plan, result) <= effort.most;
  if (!is_affordable) return {};
  next.plan->warnings = plan.warnings;
  next.plan->hot = plan.hot;
  return next;
}

}  // namespace

bool is_limited_by_user(const Experiment& experiment, const Numerics& numerics) {
  const bool has_cells = experiment.source.dimensions == 1
                             ? numerics.cells.has_value()
                             : numerics.cells_per_wavelength.has_value();
  const bool is_pulse = experiment.waveform().pulse() != nullptr;
  return has_cells || (is_pulse ? experiment.duration : experiment.output.sample_rate);
}

std::vector<Result> run_and_check(const Engine& engine,
                                  std::span<std::shared_ptr<const CasePlan>> plans,
                                  const Observer& observer) {
  std::vector<Result> results(plans.size());
  std::vector<Effort> efforts(plans.size());
  std::vector<std::size_t> open(plans.size());
  std::iota(open.begin(), open.end(), 0);
  KeysOfOneRun keys(observer.store);
  Observer of_open{.progress = observer.progress};
  if (observer.snapshot)
    of_open.snapshot = [&](std::size_t k, const Snapshot& row) { observer.snapshot(open[k], row); };
  if (observer.wave)
    of_open.wave = [&](std::size_t k, WaveField row) {
      const CasePlan& plan = *plans[open[k]];
      if (plan.hot) plan.hot->apply(plan.experiment(), row);
      observer.wave(open[k], row);
    };

  while (!open.empty()) {
    std::vector<const CasePlan*> batch(open.size());
    std::ranges::transform(open, batch.begin(), [&](std::size_t k) { return plans[k].get(); });
    of_open.store =
        observer.store != nullptr && batch.front()->cost().segments > 1 ? &keys : nullptr;
    std::vector<Result> found = engine.run(batch, of_open);
    keys.move_on(*batch.front());
    std::vector<std::size_t> again;
    for (std::size_t place = 0; place < open.size(); ++place) {
      const std::size_t k = open[place];
      const Result before = std::exchange(results[k], std::move(found[place]));
      Result& result = results[k];
      result.refinements.insert(result.refinements.begin(), before.refinements.begin(),
                                before.refinements.end());
      result.solver_seconds += before.solver_seconds;
      if (result.status != Status::complete) continue;
      Refinement next;
      try {
        if (!result.verified_error) {
          state_errors(result,
                       deviation_from(*plans[k]->finer(), engine, result,
                                      Progress(observer.progress).part(1, 1)),
                       plans[k]->experiment());
          result.verified_on = VerifiedOn::finer_grid;
          result.budget.advice = "raise grid.cells";
        }
        if (before.refinements.empty()) efforts[k] = effort_after(*plans[k], result);
        next = next_refinement(*plans[k], result, before, efforts[k]);
      } catch (const Stopped&) {
        result.status = Status::interrupted;
      } catch (const Error& error) {
        // A refined plan that is refused only ends the refinement.
        if (!result.verified_error) result.fail(error);
      }
      if (!next.plan) {
        if (result.status == Status::complete) conclude(*plans[k], result);
        continue;
      }
      result.refinements.push_back(std::move(next.change));
      plans[k] = std::move(next.plan);
      if (observer.restart) observer.restart(k, result.refinements.back());
      again.push_back(k);
    }
    open = std::move(again);
  }
  for (std::size_t k = 0; k < plans.size(); ++k) finish_signals(*plans[k], results[k]);
  return results;
}

}  // namespace yeecho
