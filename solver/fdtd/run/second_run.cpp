#include "solver/fdtd/run/second_run.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "solver/fdtd/grid/filter_interval.hpp"
#include "solver/fdtd/run/simulation.hpp"
#include "solver/fdtd/segments/segmented_runs.hpp"
#include "solver/frequency/tones.hpp"
#include "solver/signal/sampling.hpp"

namespace yeecho::fdtd {
namespace {

using frequency::Worst;

/// The cost of the source, the receiver and the loop in one step,
constexpr double step_cost = 1500;
/// and of pausing for a density update.
constexpr double pause_cost = 30'000;
/// With this many density updates a period, their lines lie far outside the band.
constexpr double ample_updates = 2;
/// A receiver that is this many times faster shows what the run's own one lost.
constexpr double most_widening = 8;

double node_cost(Equations equations) {
  return equations == Equations::o_mode ? 1 : equations == Equations::x_mode ? 4 : 10;
}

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
                        filter_demand(plan.design, schedule.dt, changes(plan.experiment.plasma),
                                      schedule.most_steps));
  }
}

/// The seconds between density updates that are `factor` times as frequent as the plan's.
double between_updates(const Plan& plan, double factor) {
  return static_cast<double>(plan.schedule.density_update_interval) * plan.schedule.dt / factor;
}

void update_every(double seconds, Schedule& schedule) {
  if (schedule.density_update_interval != 0)
    schedule.density_update_interval =
        std::max<std::int64_t>(std::llround(seconds / schedule.dt), 1);
}

/// A grid that shares only its ends with the plan's.
Plan on_finer_grid(const Experiment& experiment, const Plan& plan, double factor) {
  const std::size_t first = plan.cells() - 1;
  auto intervals = static_cast<std::size_t>(factor * static_cast<double>(first));
  while (std::gcd(intervals, first) != 1) ++intervals;
  return make_plan(experiment, {intervals + 1, plan.options.phase_tolerance, 4},
                   plan.design.precision);
}

/// Throws InputError if the case cannot run so.
Plan refined(const Plan& plan, std::int64_t steps, const Refinement& refinement) {
  Experiment experiment = plan.experiment;
  experiment.output.snapshots = std::size_t{0};
  experiment.output.echo = false;
  const bool is_pulse = experiment.waveform().pulse() != nullptr;
  if (is_pulse) {
    experiment.duration = refinement.wait * plan.schedule.time(steps);
  } else {
    experiment.output.sample_rate = plan.timeline.sample_rate;
  }
  Options options = plan.options;
  options.cells = plan.cells();
  Plan second = refinement.cells > 1 ? on_finer_grid(experiment, plan, refinement.cells)
                                     : make_plan(experiment, options, plan.design.precision);
  update_every(between_updates(plan, refinement.density_updates), second.schedule);
  if (!is_pulse) {
    const Tone tone = experiment.waveform().tones().front();
    start_earlier(second, longer_lead(tone, -plan.timeline.start, refinement.wait));
  }
  return second;
}

Worst largest_distance(const Reflection& a, const Reflection& b) {
  Worst worst;
  for (std::size_t k = 0; k < a.frequency.size(); ++k)
    worst.take({distance({a.co[k], a.cross[k]}, {b.co[k], b.cross[k]}), a.frequency[k]});
  return worst;
}

/// `found` has `stride` samples for each one of the reception's channel.
Worst largest_distance(const Reception& reception, std::size_t channel, const Channel& found,
                       std::size_t stride) {
  const Channel& own = reception.channels[channel];
  const double start = reception.start_times.empty() ? 0 : reception.start_times[channel];
  Worst worst;
  for (std::size_t k = 0; k < reception.time.size(); ++k) {
    worst.take(
        {distance({own.co[k], own.cross[k]}, {found.co.at(k * stride), found.cross.at(k * stride)}),
         own.frequency[k], start + reception.time[k]});
  }
  return worst;
}

/// Steps each chirp unbroken.
std::optional<Result> run_burst(Plan plan, const Backend& backend, const Progress& progress) {
  plan.options.time_segments = 1;
  // The blocks of a segment hold whole intervals.
  std::int64_t& interval = plan.schedule.density_update_interval;
  interval = static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(interval)));
  const Segments segments = cut_in_time(plan).value();
  const SegmentedRun run{&segments};
  Result result = std::move(run_in_segments({&run, 1}, backend, 1, progress).front());
  if (result.status == Status::interrupted) throw Stopped();
  if (result.status != Status::complete) return std::nullopt;
  return result;
}

}  // namespace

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

std::optional<Result> SecondRun::run(const Plan& plan) const {
  if (plan.experiment.distinct_starts().size() > 1) return run_burst(plan, backend_, progress_);
  Simulation simulation({&plan, 1}, backend_);
  while (simulation.running()) {
    if (!progress_.goes_on(simulation.fraction_done())) throw Stopped();
    simulation.advance();
  }
  Result result = simulation.result(0);
  if (result.status != Status::complete) return std::nullopt;
  return result;
}

std::optional<Worst> SecondRun::change_with(const Refinement& refinement) const {
  std::optional<Plan> plan;
  try {
    plan = refined(plan_, first_.steps, refinement);
  } catch (const Error&) {
    return std::nullopt;  // Such as a replayed file that does not cover a longer run.
  }
  const std::optional<Result> second = run(*plan);
  if (!second) return std::nullopt;
  if (first_.reflection) return largest_distance(*first_.reflection, second->reflection.value());
  const std::vector<Channel>& channels = second->reception.value().channels;
  Worst worst;
  for (std::size_t k = 0; k < channels.size(); ++k)
    worst.take(largest_distance(first_.reception.value(), k, channels[k], 1));
  return worst;
}

std::optional<Worst> SecondRun::filtered_out() const {
  const std::vector<Tone> tones = plan_.experiment.waveform().tones();
  if (tones.empty() || !changes(plan_.experiment.plasma)) return Worst{};
  const double widening =
      std::min(most_widening, std::floor(plan_.experiment.band().low / plan_.timeline.sample_rate));
  if (widening < 2) return Worst{};  // No receiver of this band passes much more.

  Plan wide = plan_;
  const auto stride = static_cast<std::size_t>(widening);
  wide.schedule.snapshot_steps.clear();
  wide.timeline.sample_rate *= widening;
  wide.timeline.samples = (wide.timeline.samples - 1) * stride + 1;
  // The filter must still remove the lines at the rate of the updates.
  update_every(std::min(between_updates(plan_, 1), 1 / wide.timeline.sample_rate), wide.schedule);
  if (static_cast<double>(tones.size()) * cost_of(wide, first_.steps, {}) > most_second_cost)
    return std::nullopt;

  const Reception& reception = first_.reception.value();
  Worst worst;
  for (std::size_t k = 0; k < tones.size(); ++k) {
    // A faster receiver cannot separate the tones of a comb.
    if (auto tone = plan_.experiment.waveform().one_tone(k))
      wide.experiment.source.waveform = std::move(tone);
    const std::optional<Result> alone = run(wide);
    if (!alone) return std::nullopt;
    const std::vector<Channel>& chirps = alone->reception.value().channels;
    for (std::size_t chirp = 0; chirp < chirps.size(); ++chirp)
      worst.take(largest_distance(reception, chirp * tones.size() + k, chirps[chirp], stride));
  }
  return worst.error > frequency::noticeable_loss ? worst : Worst{};
}

}  // namespace yeecho::fdtd
