#include "solver/fdtd/run/self_check.hpp"

#include <fmt/format.h>

#include <exception>

#include "solver/fdtd/plan/grid_judge.hpp"
#include "solver/fdtd/run/error_cause.hpp"
#include "solver/frequency/verify.hpp"

namespace yeecho::fdtd {
namespace {

using frequency::Deviation;
using frequency::Question;
using frequency::Worst;

/// One solution costs about as much as ten steps, so this keeps the check to a twentieth of a run.
constexpr double steps_per_solution = 200;
/// Where the frozen solution does not hold, the grid is judged at this many moments,
constexpr std::size_t frozen_moments = 16;
/// each at this many frequencies.
constexpr std::size_t frozen_frequencies = 9;
/// Moments that are left out are few if they are less than this share of those compared.
constexpr double few_share = 0.05;
/// One wave at one point of a mesh costs about this much, in the units of cost_of().
constexpr double point_cost = 100;
/// A moment with a mesh of its own samples the density about this many times more.
constexpr double own_mesh_samplings = 10;
/// A solution that costs no more than this is always tried first. It takes about half a second.
constexpr double small_cost = most_second_cost / 20;
/// A second run decides if the solution's own error is above this share of the figure,
constexpr double most_doubt_share = 0.2;
/// or if the grid's error is below this share,
constexpr double explained_share = 0.5;
/// unless the figure is below this.
constexpr double small_error = 1e-3;
/// So many samples show whether a chirp had settled at t = 0.
constexpr std::size_t first_samples = 64;
/// A second run has missed something if they show this many times its figure.
constexpr double missed_factor = 1.5;
/// A pulse has rung if it took more than this many times the expected steps.
constexpr std::int64_t rung_length = 2;

std::vector<Question> frozen_targets(const Plan& plan, const std::vector<double>& moments) {
  const Waveform& waveform = plan.experiment.waveform();
  const std::size_t count = std::min(moments.size(), frozen_moments);
  std::vector<Question> targets;
  for (std::size_t k = 0; k < count; ++k) {
    const double time = moments[k * (moments.size() - 1) / std::max<std::size_t>(count - 1, 1)];
    for (const double frequency : waveform.frequencies_at(time, frozen_frequencies))
      targets.push_back({frequency, time});
  }
  return targets;
}

/// The upper quartile of each moment's largest error. At a few moments a frozen plasma traps the
/// wave and magnifies any error, though the changing one gives that resonance no time to build up.
Worst typical_error(const std::vector<Worst>& errors) {
  std::vector<Worst> moments;
  for (const Worst& error : errors) {
    if (moments.empty() || error.time != moments.back().time) moments.push_back(error);
    moments.back().take(error);
  }
  if (moments.empty()) return {};
  std::ranges::sort(moments, {}, &Worst::error);
  Worst typical = moments[3 * (moments.size() - 1) / 4];
  typical.error = std::min(typical.error, 2.0);  // No two reflections lie further apart.
  return typical;
}

/// About what the solver takes for all tones at one moment.
double moment_cost(const Plan& plan, const frequency::Solver& solver) {
  const Plasma& plasma = plan.experiment.plasma;
  const auto points =
      static_cast<double>(solver.mesh().edges.size() * frequency::points_per_interval);
  const auto tones = static_cast<double>(plan.experiment.waveform().tones().size());
  double samples = changes(plasma) ? points : 0;
  if (plasma.displacement && solver.mesh().has_hidden_detail) {
    samples = own_mesh_samplings * points + static_cast<double>(frequency::Demands().scan_points);
  } else if (plasma.displacement && has_jumps(plan)) {
    samples = own_mesh_samplings * points;
  }
  return point_cost * points * tones + density_cost * samples;
}

/// A run's error, and how it was found.
struct Verdict {
  Worst worst;
  Worst filtered_out;  ///< It counts in `worst` too.
  VerifiedOn on = VerifiedOn::signal;
  std::string cause = {};  ///< If the error is too large.
};

}  // namespace

class SelfCheck::Work {
 public:
  Work(const Plan& plan, const CheckBackends& backends) : plan_(plan), backends_(backends) {}

  void prepare(const Progress& progress) {
    try {
      solver_ = std::make_unique<frequency::Solver>(
          plan_.experiment, plan_.preview, backends_.solving,
          demands_for(plan_.cells(), plan_.options.phase_tolerance));
      if (has_stretches()) solve_stretches(affordable_moments(), progress);
    } catch (const Stopped&) {
      trouble_ = std::current_exception();
    } catch (const Error&) {
      trouble_ = std::current_exception();
    }
  }

  void judge(Result& result, const Progress& progress) {
    if (trouble_) std::rethrow_exception(trouble_);
    Deviation deviation = deviation_of(result, progress);
    std::optional<Verdict> verdict;
    if (is_in_doubt(deviation, result, progress)) {
      verdict = by_second_run(deviation, result, progress);
      if (is_cut_short_ && (!verdict || misses_early_ringing(*verdict, result, progress))) {
        solve_stretches(HUGE_VAL, progress);
        deviation = deviation_of(result, progress);
        verdict = verdict && is_in_doubt(deviation, result, progress)
                      ? by_second_run(deviation, result, progress)
                      : std::nullopt;
      }
    }
    report(verdict ? *verdict : by_solution(deviation, result, progress), result);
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
    return !moves() || (has_stretches() &&
                        2 * pi * plan_.shift * (time - plan_.timeline.start) < most_doubt_share);
  }
  [[nodiscard]] double tolerance() const {
    return std::max(frequency::default_tolerance, plan_.options.phase_tolerance);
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
        frequency::ToneRecorder(*solver_, rate, plan_.shift).first_moments(plan_.timeline.samples) *
        plan_.experiment.distinct_starts().size());
    const double times = std::max(cost_of(plan_, steps, *refinement), small_cost) /
                         (moments * moment_cost(plan_, *solver_));
    if (times < 1) return 0;
    return times * static_cast<double>(frequency::first_oversampling(plan_.experiment.waveform(),
                                                                     rate, plan_.shift));
  }

  void solve_stretches(double most_moments, const Progress& progress) {
    is_cut_short_ = most_moments != HUGE_VAL;
    if (most_moments == 0) return;
    stretches_ = frequency::solve_stretches(
        *solver_, plan_.timeline.sample_rate, plan_.timeline.samples,
        {.most_solutions = static_cast<double>(plan_.schedule.expected_steps) / steps_per_solution,
         .shift = plan_.shift,
         .most_moments = most_moments},
        progress);
  }

  [[nodiscard]] Deviation deviation_of(const Result& result, const Progress& progress) const {
    return has_stretches() ? compare(stretches_, result) : verify(*solver_, result, {}, progress);
  }

  /// Whether the solution only just fails, at a few moments. Their neighbours then speak for them.
  [[nodiscard]] bool has_few_left_out(const Deviation& deviation) const {
    const std::size_t left_out =
        deviation.moments_left_out.size() * plan_.experiment.waveform().tones().size();
    return left_out > 0 &&
           static_cast<double>(left_out) <
               few_share * static_cast<double>(deviation.values_checked) &&
           deviation.most_left_out.error - deviation.least_left_out.error < 2 * tolerance();
  }

  /// Whether a second run would tell more than the solution does.
  [[nodiscard]] bool is_in_doubt(const Deviation& deviation, const Result& result,
                                 const Progress& progress) const {
    if (deviation.values_checked == 0) return true;
    if (!moves() && !has_stretches()) return false;
    const Worst& worst = deviation.worst;
    const double leeway = 2 * most_doubt_share * worst.error;
    const bool is_steady = plan_.experiment.waveform().is_steady();
    if (deviation.most_left_out.error > worst.error + leeway) return true;
    // A frozen resonance looks like a fast echo to a chirp, so only steady tones are believed here.
    if (is_steady && worst.error == deviation.filtered_out.error) return false;
    if (!deviation.moments_left_out.empty() && !has_few_left_out(deviation)) return true;
    if (worst.error <= small_error) return false;
    if (deviation.certain.error < worst.error - leeway || result.unsettled.first > worst.error)
      return true;

    if (!moves()) return false;

    // What the grid does not explain is ringing, which a frozen plasma may not show.
    const bool rings = GridJudge(plan_, *solver_, {{worst.frequency, worst.time}}, progress)
                           .error_with(plan_.cells())
                           .error < explained_share * worst.error;
    if (!result.reflection) return rings;
    const bool has_rung =
        worst.error > tolerance() && result.steps > rung_length * plan_.schedule.expected_steps;
    return (rings || has_rung) && drift(worst, result, progress) > most_doubt_share * worst.error;
  }

  /// Before even a second run starts, a chirp may have passed a frequency at which the plasma
  /// rings. That shows in the first samples, so those are solved in full.
  [[nodiscard]] bool misses_early_ringing(const Verdict& verdict, const Result& result,
                                          const Progress& progress) const {
    // In a changing plasma the solution's chirp fades in too, so it cannot tell.
    if (!plan_.experiment.waveform().duration() || moves()) return false;
    const auto start =
        frequency::solve_stretches(*solver_, plan_.timeline.sample_rate,
                                   std::min(first_samples, plan_.timeline.samples), {}, progress);
    return compare(start, result).certain.error >
           missed_factor * std::max(small_error, verdict.worst.error);
  }

  /// How much the frozen solution changes while a pulse is trapped, for up to twice its run.
  [[nodiscard]] double drift(const Worst& worst, const Result& result,
                             const Progress& progress) const {
    const double later = 2 * plan_.schedule.time(result.steps);
    const std::array<Question, 2> ends{{{worst.frequency, 0}, {worst.frequency, later}}};
    try {
      const auto answers = solver_->solve(ends, frequency::Slopes::no, progress);
      return distance(answers[0].echo.value, answers[1].echo.value);
    } catch (const RunError&) {
      return HUGE_VAL;  // The plasma need not be valid after the run.
    }
  }

  [[nodiscard]] std::optional<Verdict> by_second_run(const Deviation& deviation,
                                                     const Result& result,
                                                     const Progress& progress) const {
    const auto refinement = cheap_refinement(plan_, result.steps);
    if (!refinement) return std::nullopt;
    const SecondRun second(plan_, result, backends_.stepping, progress);
    const std::optional<Worst> change = second.change_with(*refinement);
    if (!change) return std::nullopt;

    Verdict verdict{*change, second.filtered_out().value_or(deviation.filtered_out),
                    VerifiedOn::finer_grid};
    // The second run keeps a part of the error (Richardson).
    const int order = has_jumps(plan_) ? 2 : 4;
    verdict.worst.error /= 1 - std::pow(refinement->cells, -order);
    // A jump can lie worse on the finer grid, whose own error is then the larger one.
    if (!moves() && deviation.values_checked != 0 && deviation.worst.error < verdict.worst.error)
      return by_solution(deviation, result, progress);
    // The two runs share the absorber's echo, which only the solution sees.
    if (is_slow(deviation.certain.time) && deviation.certain.error > verdict.worst.error) {
      Verdict shared{deviation.worst, {}};
      if (shared.worst.error <= tolerance()) return shared;
      shared.cause = change->error < explained_share * deviation.certain.error
                         ? cause(shared.on, progress).in_both_runs(shared.worst)
                         : cause(shared.on, progress).by_running(second, *refinement, *change);
      return shared;
    }
    if (verdict.worst.error > std::max(tolerance(), verdict.filtered_out.error))
      verdict.cause = cause(verdict.on, progress).by_running(second, *refinement, *change);
    verdict.worst.take(verdict.filtered_out);
    return verdict;
  }

  [[nodiscard]] Verdict by_solution(const Deviation& deviation, const Result& result,
                                    const Progress& progress) const {
    Verdict verdict{deviation.worst, deviation.filtered_out};
    if (has_few_left_out(deviation)) {
      verdict.worst.take(deviation.least_left_out);
    } else if (!deviation.moments_left_out.empty()) {
      verdict.on = VerifiedOn::frozen_moments;
      Worst frozen = typical_error(
          GridJudge(plan_, *solver_, frozen_targets(plan_, deviation.moments_left_out), progress)
              .errors_with(plan_.cells()));
      if (result.reception) frozen.error = std::min(frozen.error, deviation.most_left_out.error);
      verdict.worst.take(frozen);
      verdict.worst.take(
          {result.unsettled.first, result.unsettled.second, plan_.timeline.record_end});
    }
    if (verdict.worst.error <= std::max(tolerance(), verdict.filtered_out.error)) return verdict;
    verdict.cause = cause(verdict.on, progress).when_frozen(verdict.worst);
    if (verdict.on == VerifiedOn::frozen_moments && verdict.worst.error > deviation.worst.error) {
      verdict.cause +=
          ". This figure comes from frozen moments and may be far too large, so compare with a run "
          "on twice the cells";
    }
    return verdict;
  }

  void report(const Verdict& verdict, Result& result) const {
    const Worst& worst = verdict.worst;
    result.verified_error = worst.error;
    result.verified_on = verdict.on;
    result.warnings =
        result.warnings + band_warnings(verdict.filtered_out, plan_.timeline.sample_rate);
    const bool on_finer_grid = verdict.on == VerifiedOn::finer_grid;
    // A second run updates the density twice as often, so it has measured what a sudden change
    // does.
    if (on_finer_grid && worst.error <= tolerance())
      std::erase_if(result.warnings,
                    [](const Warning& one) { return one.code == WarningCode("sudden_change"); });
    if (worst.error <= tolerance()) return;
    const bool has_time = moves() && !(on_finer_grid && result.reflection);
    result.warnings.push_back(
        {"verified_error", "verified_error",
         fmt::format(
             "the result is {:.2g} {} at {:.5g} GHz{}, above {:g}: {}", worst.error,
             on_finer_grid ? "off, judged by a second run," : "from the frequency-domain solution",
             worst.frequency / 1e9, has_time ? fmt::format(" and t = {:.4g} s", worst.time) : "",
             tolerance(),
             worst.error == verdict.filtered_out.error
                 ? "the echo leaves the receiver's band; raise output.sample_rate_hz"
                 : verdict.cause)});
  }

  const Plan& plan_;
  CheckBackends backends_;
  std::unique_ptr<frequency::Solver> solver_;
  std::vector<frequency::SolvedStretch> stretches_;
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

void SelfCheck::judge(Result& result, const Progress& progress) {
  if (result.status != Status::complete) return;
  try {
    work_->judge(result, progress);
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
    SelfCheck(plan, backends, progress).judge(result, progress);
}

}  // namespace yeecho::fdtd
