#include "solver/fdtd/run/second_run.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "solver/check/compare.hpp"
#include "solver/fdtd/grid/filter_interval.hpp"
#include "solver/fdtd/run/simulate.hpp"
#include "solver/fdtd/segments/receiver.hpp"
#include "solver/signal/frozen/tones.hpp"
#include "solver/signal/sampling.hpp"

namespace yeecho::fdtd {
namespace {

/// The cost of the source, the receiver and the loop in one step,
constexpr double step_cost = 1500;
/// and of pausing for a density update.
constexpr double pause_cost = 30'000;
/// With this many density updates a period, their lines lie far outside the band.
constexpr double ample_updates = 2;
/// A receiver that is this many times faster shows what the run's own one lost.
constexpr double most_widening = 8;

void start_earlier(Plan& plan, double lead) {
  Schedule& schedule = plan.schedule;
  // Whole intervals, so that the density is still updated at the same times.
  const std::int64_t interval = std::max<std::int64_t>(schedule.density_update_interval, 1);
  const std::int64_t more =
      (std::llround(lead / schedule.dt) - schedule.lead_steps) / interval * interval;
  if (more <= 0) return;
  schedule.lead_steps += more;
  schedule.expected_steps += more;
  schedule.most_steps += more;
  plan.timeline.start = schedule.time(0);
  Band& launched = plan.timeline.launched;
  const double first = plan.experiment.waveform().tones().front().frequency(plan.timeline.start);
  launched = {std::min(launched.low, first), std::max(launched.high, first)};
  Problem& problem = plan.problem;
  if (plan.preview.reaches_resonance && problem.filter_interval == 0) {
    problem.filter_interval =
        filter_interval(problem, problem.wp_dt_squared,
                        filter_need(plan.design, schedule.dt, changes(plan.experiment.plasma),
                                    schedule.most_steps));
  }
}

/// The seconds between density updates that are `factor` times as frequent as the plan's.
double between_updates(const Plan& plan, double factor) {
  return static_cast<double>(plan.schedule.density_update_interval) * plan.schedule.dt / factor;
}

void update_every(double seconds, Plan& plan) {
  std::int64_t& interval = plan.schedule.density_update_interval;
  if (interval == 0) return;
  const double steps = seconds / plan.schedule.dt;
  // The blocks of a segment hold whole intervals. A finer grid's step is only nearly in proportion.
  constexpr double slack = 1.02;
  interval = plan.experiment.waveform().pulse() == nullptr
                 ? power_of_two_below(slack * steps)
                 : std::max<std::int64_t>(std::llround(steps), 1);
}

/// A grid that shares only its ends with the plan's.
Plan on_finer_grid(const Experiment& experiment, const Plan& plan, double factor) {
  const std::size_t first = plan.cells() - 1;
  auto intervals = static_cast<std::size_t>(factor * static_cast<double>(first));
  while (std::gcd(intervals, first) != 1) ++intervals;
  return make_plan(experiment, {.cells = intervals + 1, .tolerance = plan.numerics.tolerance},
                   plan.design.precision);
}

}  // namespace

Plan refined(const Plan& plan, std::optional<std::int64_t> steps, const Refinement& refinement) {
  Experiment experiment = plan.experiment;
  experiment.output.snapshots = std::size_t{0};
  experiment.output.echo = false;
  const bool is_pulse = experiment.waveform().pulse() != nullptr;
  if (!is_pulse) experiment.output.sample_rate = plan.timeline.sample_rate;
  if (is_pulse && steps) experiment.duration = refinement.wait * plan.schedule.time(*steps);
  Numerics numerics = plan.numerics;
  numerics.cells = plan.cells();
  Plan second = refinement.cells > 1 ? on_finer_grid(experiment, plan, refinement.cells)
                                     : make_plan(experiment, numerics, plan.design.precision);
  update_every(between_updates(plan, refinement.density_updates), second);
  if (!is_pulse) {
    const Tone tone = experiment.waveform().tones().front();
    start_earlier(second, longer_lead(tone, -plan.timeline.start, refinement.wait));
  }
  return second;
}

double cost_of(const Plan& plan, std::int64_t steps, const Refinement& refinement) {
  const Schedule& schedule = plan.schedule;
  auto before = static_cast<double>(schedule.lead_steps);
  auto after = static_cast<double>(steps - schedule.lead_steps);
  (plan.experiment.waveform().pulse() != nullptr ? after : before) *= refinement.wait;
  const auto nodes = refinement.cells * static_cast<double>(plan.problem.nodes());
  const double stepping =
      refinement.cells * (before + after) * (step_cost + nodes * node_cost(plan.problem.equations));
  if (schedule.density_update_interval == 0) return stepping;
  const double updates =
      after * std::min(refinement.cells, refinement.density_updates /
                                             static_cast<double>(schedule.density_update_interval));
  const double per_update =
      pause_cost + density_cost * refinement.cells * static_cast<double>(plan.cells());
  return (stepping + updates * per_update) *
         static_cast<double>(plan.experiment.distinct_starts().size());
}

std::optional<Refinement> cheap_refinement(const Plan& plan, std::int64_t steps) {
  // Updates that come several times a period cause no error to speak of, and most of the cost.
  const double ample = between_updates(plan, 1) * plan.experiment.band().high * ample_updates;
  for (const double factor : {2.0, 1.5}) {
    const Refinement all{factor, factor, std::min(factor, ample)};
    if (cost_of(plan, steps, all) <= most_second_cost) return all;
  }
  return std::nullopt;
}

std::optional<Result> SecondRun::run(Plan plan) const {
  plan.numerics.time_segments = 1;  // So that it also checks the seams of the first run.
  const Task task(plan);
  const Observer observer{.progress = [&](double fraction) { return progress_.goes_on(fraction); }};
  Result result = std::move(step({&task, 1}, backend_, observer).front());
  if (result.status == Status::interrupted) throw Stopped();
  if (result.status != Status::complete) return std::nullopt;
  return result;
}

std::optional<LargestError> SecondRun::change_with(const Refinement& refinement) const {
  std::optional<Plan> plan;
  try {
    plan = refined(plan_, first_.steps, refinement);
  } catch (const Error&) {
    return std::nullopt;  // Such as a replayed file that does not cover a longer run.
  }
  const std::optional<Result> second = run(std::move(*plan));
  if (!second) return std::nullopt;
  return largest_distance(first_, *second);
}

std::optional<LargestError> SecondRun::filtered_out() const {
  const std::vector<Tone> tones = plan_.experiment.waveform().tones();
  if (tones.empty() || !changes(plan_.experiment.plasma)) return LargestError{};
  const double widening =
      std::min(most_widening, std::floor(plan_.experiment.band().low / plan_.timeline.sample_rate));
  if (widening < 2) return LargestError{};  // No receiver of this band passes much more.

  Plan wide = plan_;
  const auto stride = static_cast<std::size_t>(widening);
  wide.schedule.snapshot_steps.clear();
  wide.timeline.sample_rate *= widening;
  wide.timeline.samples = (wide.timeline.samples - 1) * stride + 1;
  // The filter must still remove the lines at the rate of the updates.
  update_every(std::min(between_updates(plan_, 1), 1 / wide.timeline.sample_rate), wide);
  if (static_cast<double>(tones.size()) * cost_of(wide, first_.steps, {}) > most_second_cost)
    return std::nullopt;

  const Reception& reception = first_.reception.value();
  LargestError largest;
  for (std::size_t k = 0; k < tones.size(); ++k) {
    // A faster receiver cannot separate the tones of a comb.
    if (auto tone = plan_.experiment.waveform().one_tone(k))
      wide.experiment.source.waveform = std::move(tone);
    const std::optional<Result> alone = run(wide);
    if (!alone) return std::nullopt;
    const std::vector<Channel>& chirps = alone->reception.value().channels;
    for (std::size_t chirp = 0; chirp < chirps.size(); ++chirp)
      largest.take(largest_distance(reception, chirp * tones.size() + k, chirps[chirp], stride));
  }
  return largest.error > frozen::noticeable_loss ? largest : LargestError{};
}

}  // namespace yeecho::fdtd
