#include "solver/fdtd/run/self_check.hpp"

#include <fmt/format.h>

#include <exception>

#include "solver/check/compare.hpp"
#include "solver/fdtd/plan/grid_error.hpp"
#include "solver/fdtd/run/error_cause.hpp"

namespace yeecho::fdtd {
namespace {

/// One solution costs about as much as ten steps, so this keeps the check to a twentieth of a run.
constexpr double steps_per_solution = 200;
/// Where the frozen solution does not hold, the grid is checked at this many moments,
constexpr std::size_t frozen_moments = 16;
/// each at this many frequencies.
constexpr std::size_t frozen_frequencies = 9;
/// Moments that are left out are few if they are less than this fraction of those compared.
constexpr double few_fraction = 0.05;
/// One wave at one point of a mesh costs about this much, in the units of cost_of().
constexpr double point_cost = 100;
/// A moment with a mesh of its own samples the density about this many times more.
constexpr double own_mesh_samplings = 10;
/// A solution that costs no more than this is always tried first. It takes about half a second.
constexpr double small_cost = most_second_cost / 20;
/// A second run decides if the solution's own error is above this fraction of the figure,
constexpr double most_uncertain_fraction = 0.2;
/// or if the grid's error is below this fraction,
constexpr double explained_fraction = 0.5;
/// unless the figure is below this.
constexpr double small_error = 1e-3;
/// So many samples show whether a chirp had settled at t = 0.
constexpr std::size_t first_samples = 64;
/// A second run has missed something if they show this many times its figure.
constexpr double missed_factor = 1.5;
/// A pulse has rung if it took more than this many times the expected steps.
constexpr std::int64_t rung_length = 2;

std::vector<FrozenCase> frozen_targets(const Plan& plan, const std::vector<double>& moments) {
  const Waveform& waveform = plan.experiment.waveform();
  const std::size_t count = std::min(moments.size(), frozen_moments);
  std::vector<FrozenCase> targets;
  for (std::size_t k = 0; k < count; ++k) {
    const double time = moments[k * (moments.size() - 1) / std::max<std::size_t>(count - 1, 1)];
    for (const double frequency : waveform.frequencies_at(time, frozen_frequencies))
      targets.push_back({frequency, time});
  }
  return targets;
}

/// The upper quartile of each moment's largest error. At a few moments a frozen plasma traps the
/// wave and magnifies any error, though the changing one gives that resonance no time to build up.
LargestError typical_error(const std::vector<LargestError>& errors) {
  std::vector<LargestError> moments;
  for (const LargestError& error : errors) {
    if (moments.empty() || error.time != moments.back().time) moments.push_back(error);
    moments.back().take(error);
  }
  if (moments.empty()) return {};
  std::ranges::sort(moments, {}, &LargestError::error);
  LargestError typical = moments[3 * (moments.size() - 1) / 4];
  typical.error = std::min(typical.error, 2.0);  // No two reflections lie further apart.
  return typical;
}

/// About what the solver takes for all tones at one moment.
double moment_cost(const Plan& plan, const frequency::SlabSolver& solver) {
  const Plasma& plasma = plan.experiment.plasma;
  const auto points =
      static_cast<double>(solver.mesh().edges.size() * frequency::points_per_interval);
  const auto tones = static_cast<double>(plan.experiment.waveform().tones().size());
  double samples = changes(plasma) ? points : 0;
  if (plasma.displacement && solver.mesh().has_hidden_detail) {
    samples =
        own_mesh_samplings * points + static_cast<double>(frequency::Tolerances().scan_points);
  } else if (plasma.displacement && has_jumps(plan)) {
    samples = own_mesh_samplings * points;
  }
  return point_cost * points * tones + density_cost * samples;
}

/// A run's error, and how it was found.
struct ErrorEstimate {
  LargestError largest;
  LargestError filtered_out;  ///< It counts in `largest` too.
  VerifiedOn on = VerifiedOn::signal;
  std::string cause = {};  ///< If the error is too large.
};

}  // namespace

class SelfCheck::Work {
 public:
  Work(const Plan& plan, const CheckBackends& backends) : plan_(plan), backends_(backends) {}

  void prepare(const Progress& progress) {
    try {
      solver_ = std::make_unique<frequency::SlabSolver>(
          plan_.experiment, plan_.preview, backends_.solving,
          frequency::tolerances_for(plan_.cells(), plan_.numerics.tolerance));
      if (has_stretches()) solve_record(affordable_moments(), progress);
    } catch (const Stopped&) {
      trouble_ = std::current_exception();
    } catch (const Error&) {
      trouble_ = std::current_exception();
    }
  }

  void apply(Result& result, const Progress& progress) {
    if (trouble_) std::rethrow_exception(trouble_);
    Deviation deviation = deviation_of(result, progress);
    std::optional<ErrorEstimate> estimate;
    if (needs_second_run(deviation, result, progress)) {
      estimate = by_second_run(deviation, result, progress);
      if (is_cut_short_ && (!estimate || misses_early_ringing(*estimate, result, progress))) {
        solve_record(HUGE_VAL, progress);
        deviation = deviation_of(result, progress);
        estimate = estimate && needs_second_run(deviation, result, progress)
                       ? by_second_run(deviation, result, progress)
                       : std::nullopt;
      }
    }
    report(estimate ? *estimate : by_solution(deviation, result, progress), result);
  }

 private:
  [[nodiscard]] bool moves() const { return changes(plan_.experiment.plasma); }
  /// Otherwise the whole solution is one value for each frequency.
  [[nodiscard]] bool has_stretches() const {
    const Waveform& waveform = plan_.experiment.waveform();
    return waveform.duration() || (waveform.is_steady() && moves());
  }
  /// Whether even an echo that has rung since the start of the run met a plasma that stood still.
  [[nodiscard]] bool is_slow(double time) const {
    return !moves() || (has_stretches() && 2 * pi * plan_.shift * (time - plan_.timeline.start) <
                                               most_uncertain_fraction);
  }
  [[nodiscard]] double tolerance() const {
    return std::max(default_tolerance, plan_.numerics.tolerance);
  }
  [[nodiscard]] ErrorCause cause(VerifiedOn on, const Progress& progress) const {
    return {plan_, *solver_, backends_.solving, progress, on == VerifiedOn::signal || !moves()};
  }

  /// How many moments a sample cost as much as a second run. It is 0 if the fewest cost more.
  [[nodiscard]] double affordable_moments() const {
    const std::int64_t steps = plan_.schedule.expected_steps;
    const auto refinement = cheap_refinement(plan_, steps);
    if (!refinement) return HUGE_VAL;
    const double rate = plan_.timeline.sample_rate;
    const auto moments = static_cast<double>(
        frozen::ToneRecorder(*solver_, rate, plan_.shift).first_moments(plan_.timeline.samples) *
        plan_.experiment.distinct_starts().size());
    const double times = std::max(cost_of(plan_, steps, *refinement), small_cost) /
                         (moments * moment_cost(plan_, *solver_));
    if (times < 1) return 0;
    return times * static_cast<double>(
                       frozen::first_oversampling(plan_.experiment.waveform(), rate, plan_.shift));
  }

  void solve_record(double most_moments, const Progress& progress) {
    is_cut_short_ = most_moments != HUGE_VAL;
    if (most_moments == 0) return;
    stretches_ = solve_stretches(
        *solver_, plan_.timeline.sample_rate, plan_.timeline.samples,
        {.most_solutions = static_cast<double>(plan_.schedule.expected_steps) / steps_per_solution,
         .shift = plan_.shift,
         .most_moments = most_moments},
        progress);
  }

  [[nodiscard]] Deviation deviation_of(const Result& result, const Progress& progress) const {
    return has_stretches() ? compare(stretches_, result) : compare(*solver_, result, {}, progress);
  }

  /// Whether under 5% of the samples lack a reference. Their lower bound is then used.
  [[nodiscard]] bool has_few_left_out(const Deviation& deviation) const {
    const std::size_t left_out =
        deviation.moments_left_out.size() * plan_.experiment.waveform().tones().size();
    return left_out > 0 &&
           static_cast<double>(left_out) <
               few_fraction * static_cast<double>(deviation.values_checked) &&
           deviation.left_out_upper_bound.error - deviation.left_out_lower_bound.error <
               2 * tolerance();
  }

  /// Whether a second run would tell more than the solution does.
  [[nodiscard]] bool needs_second_run(const Deviation& deviation, const Result& result,
                                      const Progress& progress) const {
    if (deviation.values_checked == 0) return true;
    if (!moves() && !has_stretches()) return false;
    const LargestError& largest = deviation.upper_bound;
    const double leeway = 2 * most_uncertain_fraction * largest.error;
    const bool is_steady = plan_.experiment.waveform().is_steady();
    if (deviation.left_out_upper_bound.error > largest.error + leeway) return true;
    // A frozen resonance looks like a fast echo to a chirp, so only steady tones are believed here.
    if (is_steady && largest.error == deviation.filtered_out.error) return false;
    if (!deviation.moments_left_out.empty() && !has_few_left_out(deviation)) return true;
    if (largest.error <= small_error) return false;
    if (deviation.lower_bound.error < largest.error - leeway ||
        result.unsettled.error > largest.error)
      return true;

    if (!moves()) return false;

    // What the grid does not explain is ringing, which a frozen plasma may not show.
    const bool rings = GridError(plan_, *solver_, {{largest.frequency, largest.time}}, progress)
                           .error_with(plan_.cells())
                           .error < explained_fraction * largest.error;
    if (!result.reflection) return rings;
    const bool has_rung =
        largest.error > tolerance() && result.steps > rung_length * plan_.schedule.expected_steps;
    return (rings || has_rung) &&
           drift(largest, result, progress) > most_uncertain_fraction * largest.error;
  }

  /// Before even a second run starts, a chirp may have passed a frequency at which the plasma
  /// rings. That shows in the first samples, so those are solved in full.
  [[nodiscard]] bool misses_early_ringing(const ErrorEstimate& estimate, const Result& result,
                                          const Progress& progress) const {
    // In a changing plasma the solution's chirp fades in too, so it cannot tell.
    if (!plan_.experiment.waveform().duration() || moves()) return false;
    const auto start =
        solve_stretches(*solver_, plan_.timeline.sample_rate,
                        std::min(first_samples, plan_.timeline.samples), {}, progress);
    return compare(start, result).lower_bound.error >
           missed_factor * std::max(small_error, estimate.largest.error);
  }

  /// How much the frozen solution changes while a pulse is trapped, for up to twice its run.
  [[nodiscard]] double drift(const LargestError& largest, const Result& result,
                             const Progress& progress) const {
    const double later = 2 * plan_.schedule.time(result.steps);
    const std::array<FrozenCase, 2> ends{{{largest.frequency, 0}, {largest.frequency, later}}};
    try {
      const auto solutions = solver_->solve(ends, Slopes::no, progress);
      return distance(solutions[0].echo.value, solutions[1].echo.value);
    } catch (const RunError&) {
      return HUGE_VAL;  // The plasma need not be valid after the run.
    }
  }

  [[nodiscard]] std::optional<ErrorEstimate> by_second_run(const Deviation& deviation,
                                                           const Result& result,
                                                           const Progress& progress) const {
    const auto refinement = cheap_refinement(plan_, result.steps);
    if (!refinement) return std::nullopt;
    const SecondRun second(plan_, result, backends_.stepping, progress);
    const std::optional<LargestError> change = second.change_with(*refinement);
    if (!change) return std::nullopt;

    ErrorEstimate estimate{*change, second.filtered_out().value_or(deviation.filtered_out),
                           VerifiedOn::finer_grid};
    // The second run keeps a part of the error (Richardson).
    const int order = has_jumps(plan_) ? 2 : 4;
    estimate.largest.error /= 1 - std::pow(refinement->cells, -order);
    // A jump can lie worse on the finer grid, whose own error is then the larger one.
    if (!moves() && deviation.values_checked != 0 &&
        deviation.upper_bound.error < estimate.largest.error)
      return by_solution(deviation, result, progress);
    // The two runs share the absorber's echo, which only the solution sees.
    if (is_slow(deviation.lower_bound.time) &&
        deviation.lower_bound.error > estimate.largest.error) {
      ErrorEstimate shared{deviation.upper_bound, {}};
      if (shared.largest.error <= tolerance()) return shared;
      shared.cause = change->error < explained_fraction * deviation.lower_bound.error
                         ? cause(shared.on, progress).in_both_runs(shared.largest)
                         : cause(shared.on, progress).by_running(second, *refinement, *change);
      return shared;
    }
    if (estimate.largest.error > std::max(tolerance(), estimate.filtered_out.error))
      estimate.cause = cause(estimate.on, progress).by_running(second, *refinement, *change);
    estimate.largest.take(estimate.filtered_out);
    return estimate;
  }

  [[nodiscard]] ErrorEstimate by_solution(const Deviation& deviation, const Result& result,
                                          const Progress& progress) const {
    ErrorEstimate estimate{deviation.upper_bound, deviation.filtered_out};
    if (has_few_left_out(deviation)) {
      estimate.largest.take(deviation.left_out_lower_bound);
    } else if (!deviation.moments_left_out.empty()) {
      estimate.on = VerifiedOn::frozen_moments;
      LargestError frozen = typical_error(
          GridError(plan_, *solver_, frozen_targets(plan_, deviation.moments_left_out), progress)
              .errors_with(plan_.cells()));
      if (result.reception)
        frozen.error = std::min(frozen.error, deviation.left_out_upper_bound.error);
      estimate.largest.take(frozen);
      estimate.largest.take(result.unsettled);
    }
    if (estimate.largest.error <= std::max(tolerance(), estimate.filtered_out.error))
      return estimate;
    estimate.cause = cause(estimate.on, progress).when_frozen(estimate.largest);
    if (estimate.on == VerifiedOn::frozen_moments &&
        estimate.largest.error > deviation.upper_bound.error) {
      estimate.cause +=
          ". This figure comes from frozen moments and may be far too large, so compare with a run "
          "on twice the cells";
    }
    return estimate;
  }

  void report(const ErrorEstimate& estimate, Result& result) const {
    const LargestError& largest = estimate.largest;
    result.verified_error = largest.error;
    result.verified_on = estimate.on;
    result.warnings =
        result.warnings + frozen::band_warnings(estimate.filtered_out, plan_.timeline.sample_rate);
    const bool on_finer_grid = estimate.on == VerifiedOn::finer_grid;
    // A second run updates the density twice as often, so it has measured what a sudden change
    // does.
    if (on_finer_grid && largest.error <= tolerance())
      std::erase_if(result.warnings,
                    [](const Warning& one) { return one.code == WarningCode("sudden_change"); });
    if (largest.error <= tolerance()) return;
    const bool has_time = moves() && !(on_finer_grid && result.reflection);
    result.warnings.push_back(
        {"verified_error", "verified_error",
         fmt::format("the result is {:.2g} {} at {:.5g} GHz{}, above {:g}: {}", largest.error,
                     on_finer_grid ? "off, by comparison with a second run,"
                                   : "from the frequency-domain solution",
                     largest.frequency / 1e9,
                     has_time ? fmt::format(" and t = {:.4g} s", largest.time) : "", tolerance(),
                     largest.error == estimate.filtered_out.error
                         ? "the echo leaves the receiver's band; raise output.sample_rate_hz"
                         : estimate.cause)});
  }

  const Plan& plan_;
  CheckBackends backends_;
  std::unique_ptr<frequency::SlabSolver> solver_;
  std::vector<SolvedStretch> stretches_;
  bool is_cut_short_ = false;  ///< Whether the solution relies on a second run to back it.
  std::exception_ptr trouble_;
};

SelfCheck::SelfCheck(const Plan& plan, const CheckBackends& backends, const Progress& progress)
    : work_(std::make_unique<Work>(plan, backends)) {
  work_->prepare(progress);
}

SelfCheck::SelfCheck(SelfCheck&&) noexcept = default;
SelfCheck& SelfCheck::operator=(SelfCheck&&) noexcept = default;
SelfCheck::~SelfCheck() = default;

void SelfCheck::apply(Result& result, const Progress& progress) {
  if (result.status != Status::complete) return;
  try {
    work_->apply(result, progress);
  } catch (const Stopped&) {
    result.status = Status::interrupted;
    result.verified_error.reset();
  } catch (const DeviceError&) {
    throw;
  } catch (const Error& error) {
    // A plasma that is valid on the nodes and at the updates, and not between them.
    result.fail(error);
  }
}

void check_result(const Plan& plan, Result& result, const CheckBackends& backends,
                  const Progress& progress) {
  if (result.status == Status::complete)
    SelfCheck(plan, backends, progress).apply(result, progress);
}

}  // namespace yeecho::fdtd
