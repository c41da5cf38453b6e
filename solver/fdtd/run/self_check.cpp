#include "solver/fdtd/run/self_check.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "solver/check/check.hpp"
#include "solver/core/limits.hpp"
#include "solver/core/stopwatch.hpp"
#include "solver/fdtd/grid/filter_interval.hpp"
#include "solver/fdtd/plan/auto_cells.hpp"
#include "solver/fdtd/plan/exact_pulse.hpp"
#include "solver/fdtd/run/advice.hpp"
#include "solver/fdtd/run/finer_run.hpp"
#include "solver/signal/frozen/spectrum.hpp"

namespace yeecho::fdtd {
namespace {

/// One solution costs about as much as ten steps, so this keeps the check to a twentieth of a run.
constexpr double steps_per_solution = 200;
// In updates of a node with the O-mode equations: the cost of one wave at one point of a mesh, of
// one value of the density there, and of a solution that is always worth trying.
constexpr double point_cost = 100;
constexpr double sampling_cost = 300;
constexpr double small_cost = 2.5e9;
/// If under this fraction of the samples lack a reference, their lower bound is used.
constexpr double few_fraction = 0.05;
/// The grid's part of a miss is found at this many of the values with the largest errors.
constexpr std::size_t most_suspects = 8;
/// Late echoes often cause a miss. So it is found with the damping that the run's filter gives to
/// ripples, and with at most this much, in 1/s.
constexpr double most_damping = 5e8;

/// The indices of the values with the largest errors, or of any if none was compared.
std::vector<std::size_t> largest_of(const Deviation& deviation, std::size_t count) {
  std::vector<std::size_t> indices(std::min(count, deviation.size()));
  const auto bound = [&](std::size_t k) { return std::fmax(deviation[k].upper_bound(), 0); };
  std::ranges::partial_sort_copy(std::views::iota(std::size_t{0}, deviation.size()), indices,
                                 std::greater(), bound, bound);
  return indices;
}

}  // namespace

const frequency::SlabSolver& SelfCheck::solver() {
  if (solver_) return *solver_;
  const ExactReflection* exact = exact_reflection(plan_);
  solver_ = exact ? std::make_unique<frequency::SlabSolver>(
                        plan_.experiment, plan_.preview, *solving_, exact->tolerances, exact->mesh)
                  : std::make_unique<frequency::SlabSolver>(
                        plan_.experiment, plan_.preview, *solving_,
                        frequency::tolerances_for(plan_.cells(), plan_.numerics.tolerance));
  return *solver_;
}

/// Otherwise the whole solution is one value for each frequency.
bool SelfCheck::has_stretches() const {
  const Waveform& waveform = plan_.experiment.waveform();
  return waveform.duration() || (waveform.is_steady() && changes(plan_.experiment.plasma));
}

/// How many moments a sample cost as much as a finer run. It is 0 if the fewest cost more.
double SelfCheck::affordable_moments() {
  const Experiment& experiment = plan_.experiment;
  if (!changes(experiment.plasma)) return HUGE_VAL;
  const frequency::Mesh& mesh = solver().mesh();
  const auto points = static_cast<double>(mesh.edges.size() * frequency::points_per_interval);
  // A detail that moves gives each moment a mesh of its own, which samples the density ten times.
  double samples = points;
  if (experiment.plasma.displacement && (mesh.has_hidden_detail || has_jumps(plan_)))
    samples =
        10 * points +
        (mesh.has_hidden_detail ? static_cast<double>(frequency::Tolerances().scan_points) : 0);
  const double each =
      point_cost * points * static_cast<double>(experiment.waveform().tones().size()) +
      sampling_cost * samples;

  const double rate = plan_.timeline.sample_rate;
  const auto moments = static_cast<double>(
      frozen::ToneRecorder(solver(), rate, plan_.shift)
          .first_moments(std::min(plan_.timeline.samples, fewest_samples_compared)) *
      std::min(experiment.distinct_starts().size(), fewest_chirps_compared));
  const double times = std::max(finer_run_cost(plan_), small_cost) / (moments * each);
  return times < 1 ? 0
                   : times * static_cast<double>(frozen::first_oversampling(experiment.waveform(),
                                                                            rate, plan_.shift));
}

void SelfCheck::solve_record(const Progress& progress) {
  if (stretches_ || !has_stretches()) return;
  const Coverage coverage{
      .most_solutions = static_cast<double>(plan_.schedule.expected_steps) / steps_per_solution,
      .shift = plan_.shift,
      .most_moments = affordable_moments()};
  stretches_ = coverage.most_moments == 0
                   ? std::vector<SolvedStretch>()
                   : solve_stretches(solver(), plan_.timeline.sample_rate, plan_.timeline.samples,
                                     coverage, progress);
}

void SelfCheck::prepare(const Progress& progress) noexcept {
  try {
    solve_record(progress);
  } catch (const std::exception&) {
    return;  // `apply` meets the same.
  }
}

Deviation SelfCheck::from_frozen_plasma(const Result& result, const Progress& progress) {
  if (const auto* exact = exact_reflection(plan_, solving_->threads(), progress))
    return compare(*result.reflection, exact->values);
  solve_record(progress);
  return stretches_ ? compare(*stretches_, result) : compare(solver(), result, {}, progress);
}

/// Whether the solved record has nearly everywhere a small error of its own.
bool SelfCheck::has_exact_record() const {
  double samples = 0;
  double poor = 0;
  for (const SolvedStretch& stretch : *stretches_) {
    for (const ValueDeviation& value : stretch.of_samples) {
      if (value.own_error > plan_.numerics.tolerance) return false;
      ++samples;
      if (value.own_error > small_reference_error) ++poor;
    }
  }
  return poor < few_fraction * samples;
}

SelfCheck::Frozen SelfCheck::fitness_of(const Deviation& frozen, const Result& result,
                                        const Progress& progress) {
  if (stretches_ && !has_exact_record()) return Frozen::unfit;
  if (!changes(plan_.experiment.plasma)) return Frozen::fit;
  LargestError largest;
  for (std::size_t k = 0; k < frozen.size(); ++k) {
    if (result.reflection ? !frozen[k].has_reference()
                          : result.sudden_change && std::isnan(frozen[k].distance))
      return Frozen::unfit;
    largest.take(located(result, k, frozen[k].lower_bound()));
  }
  if (largest.error <= small_reference_error) return Frozen::fit;
  // A frozen plasma does not show rightly a wave that is trapped, or that a moving resonance gives
  // back. The grid's error is then far below the distance, or with its false echo far above it.
  const double of_grid =
      GridError(plan_, solver(), {{largest.frequency, largest.time}}, 0, progress)
          .error_with(plan_.cells())
          .error;
  return of_grid > largest.error / 2 && of_grid < 2 * (largest.error + small_reference_error)
             ? Frozen::explained_by_grid
             : Frozen::unfit;
}

Deviation SelfCheck::from_finer_run(const Deviation& frozen, const Result& result,
                                    const Progress& progress) const {
  const double suspect =
      result.sudden_change.value_or(located(result, largest_of(frozen, 1).front(), 0).time);
  Deviation deviation =
      deviation_from_finer_run(plan_, result, suspect, backend_, solving_->threads(), progress);
  // Both runs can miss the absorber's echo, or a ringing from before their start. The frozen
  // solution shows those, as long as the plasma has shifted no phase by much since the start.
  constexpr double still = 0.2;
  for (std::size_t k = 0; k < deviation.size() && stretches_; ++k) {
    deviation[k].filtered_out = std::max(deviation[k].filtered_out, frozen[k].filtered_out);
    const double since_start = located(result, k, 0).time - plan_.timeline.start;
    if (2 * pi * plan_.shift * since_start > still) continue;
    const double error = std::fmin(std::fmax(deviation[k].upper_bound(), frozen[k].lower_bound()),
                                   frozen[k].upper_bound());
    deviation[k] = {static_cast<float>(error), 0, deviation[k].filtered_out};
  }
  return deviation;
}

/// The first reference has rough delays, which can be far off next to a resonance. The values that
/// miss get delays with a sixteenth of that error. Where even that is not small, the delay counts
/// as not compared.
void SelfCheck::compare_delays_closely(Result& result, Deviation& deviation,
                                       const Progress& progress) {
  Reflection& reference = result.reference.emplace(exact_reflection(plan_)->values);
  const std::vector<std::size_t> missed =
      values_that_miss(*result.reflection, plan_.experiment, plan_.numerics.tolerance);
  std::vector<FrozenCase> cases(missed.size());
  for (std::size_t i = 0; i < missed.size(); ++i) cases[i] = {reference.frequency[missed[i]]};
  const std::vector<FrozenSolution> close = solver().solve(cases, Slopes::yes, progress);
  for (std::size_t i = 0; i < missed.size(); ++i) {
    const std::size_t k = missed[i];
    const double delay = close[i].echo.group_delay();
    const double own_error = std::abs(std::exchange(reference.group_delay[k], delay) - delay) / 16;
    const double off = std::abs(result.reflection->group_delay[k] - delay);
    deviation[k].delay = own_error > off / 2 ? NAN : static_cast<float>(off);
  }
  state_errors(result, deviation, plan_.experiment);
}

/// The grid's discrete equations give its error in the frozen plasma, without any stepping.
void SelfCheck::divide_miss(Result& result, const Deviation& deviation, Frozen frozen,
                            const Progress& progress) {
  ErrorBudget& budget = result.budget;
  std::vector<FrozenCase> suspects{{budget.miss.frequency, budget.miss.time}};
  for (const std::size_t k : largest_of(deviation, result.reflection ? most_suspects : 0)) {
    const double frequency = result.reflection->frequency[k];
    if (deviation[k].upper_bound() > plan_.numerics.tolerance && frequency != budget.miss.frequency)
      suspects.push_back({frequency});
  }
  const double damping = std::min(filter_damping(plan_.problem, plan_.schedule.dt), most_damping);
  const GridError grid(plan_, solver(), std::move(suspects), damping, progress);
  const std::size_t most = std::min(4 * plan_.cells(), limits::cells);
  const std::size_t fewest = std::min(plan_.cells() + plan_.cells() / 5, most);
  const GridChoice finer = scale_cells(plan_, grid, fewest, fewest, most);
  const double now = grid.error_with(plan_.cells()).error;
  const double found = finer.error < now / 2 ? now : std::max(now - finer.error, 0.0);
  const bool is_all_grid = frozen == Frozen::explained_by_grid;
  const bool is_hidden_by_damping = is_all_grid && found < budget.miss.error / 2;
  budget.grid = is_all_grid ? budget.miss.error : std::min(found, budget.miss.error);
  budget.cells =
      std::max(finer.cells, is_hidden_by_damping ? twice_the_cells(plan_) : plan_.cells());
  budget.advice = advice_for(plan_, result);
}

void SelfCheck::apply(Result& result, const Progress& progress) {
  if (result.status != Status::complete) return;
  try {
    Deviation deviation = from_frozen_plasma(result, progress);
    const Frozen frozen = fitness_of(deviation, result, progress);
    if (frozen == Frozen::unfit) {
      deviation = from_finer_run(deviation, result, progress);
      result.verified_on = VerifiedOn::finer_grid;
    } else if (stretches_) {
      for (ValueDeviation& value : deviation) {
        if (value.own_error > small_reference_error)
          value = {static_cast<float>(value.lower_bound()), 0, value.filtered_out};
      }
    }
    state_errors(result, deviation, plan_.experiment);
    for (std::size_t k = 0; stretches_ && k < stretches_->size(); ++k)
      result.budget.filtered_out.take((*stretches_)[k].filtered_out);
    const auto misses = [&] { return result.budget.miss.error > plan_.numerics.tolerance; };
    if (const ExactReflection* exact = exact_reflection(plan_)) {
      // A record that ends in ringing does not show the turn that each of its resonances adds.
      if (result.still_rings)
        frozen::take_turns(solver(), exact->values, *result.reflection, progress);
      if (misses()) compare_delays_closely(result, deviation, progress);
    }
    if (misses()) divide_miss(result, deviation, frozen, progress);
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

/// Before a run, whether the frozen plasma is expected to serve as its reference.
bool SelfCheck::expects_to_freeze() {
  if (plan_.experiment.waveform().pulse() != nullptr) return can_freeze_pulse(solver(), Progress());
  if (stretches_) return has_exact_record();
  return frozen::expected_freezing(plan_.preview, plan_.shift) <= small_reference_error;
}

double SelfCheck::predict_seconds(double update_seconds) {
  const Stopwatch stopwatch;
  constexpr double timing_seconds = 0.3;
  double done = 0;
  const Progress progress([&](double fraction) {
    done = fraction;
    return done == 0 || stopwatch.seconds() < timing_seconds;
  });
  try {
    double timed_fraction = 1;
    try {
      exact_reflection(plan_, solving_->threads(), progress);
      solve_record(progress);
    } catch (const Stopped&) {
      timed_fraction = done;
    }
    const double of_finer_run = expects_to_freeze() ? 0 : finer_run_cost(plan_) * update_seconds;
    return stopwatch.seconds() / timed_fraction + of_finer_run;
  } catch (const Error&) {
    return 0;  // The run reports it.
  }
}

}  // namespace yeecho::fdtd
