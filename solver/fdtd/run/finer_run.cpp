#include "solver/fdtd/run/finer_run.hpp"

#include <algorithm>
#include <set>

#include "solver/fdtd/plan/grid_error.hpp"
#include "solver/fdtd/run/simulate.hpp"
#include "solver/fdtd/segments/receiver.hpp"
#include "solver/fdtd/segments/segment_signal.hpp"

namespace yeecho::fdtd {
namespace {

/// The cost of one value of a changing density, in updates of a node with the O-mode equations.
constexpr double density_cost = 100;
/// A run that costs less than this, which is some seconds of a core, is always stepped whole.
constexpr double cheap = 5e10;
/// A longer record is compared in this many stretches, each this many times its lead-in long.
constexpr std::size_t stretches = 4;
constexpr double leads_per_stretch = 3;
/// A receiver that is this many times faster shows what the run's own one lost.
constexpr double most_widening = 8;

double cost_of(const Plan& plan, double steps) {
  return steps * static_cast<double>(plan.problem.nodes()) * step_cost(plan);
}

/// The steps of all chirps, and those of the stretches that stand for them if that is costly.
std::pair<double, double> steps_of(const Plan& plan) {
  const double all = static_cast<double>(plan.schedule.expected_steps *
                                         std::ssize(plan.experiment.distinct_starts()));
  if (plan.experiment.waveform().pulse() != nullptr || cost_of(plan, all) < cheap)
    return {all, all};
  return {all, std::min(all, (stretches + 1) * leads_per_stretch *
                                 static_cast<double>(plan.schedule.lead_steps))};
}

/// Has an empty signal for every segment but the wanted ones, so that only those are stepped.
class AllBut : public SegmentStore {
 public:
  std::set<std::size_t> wanted;

  [[nodiscard]] bool has(std::size_t key) const override { return !wanted.contains(key); }
  [[nodiscard]] SegmentData recall(std::size_t /*key*/) const override { return data_of({}); }
  void keep(std::size_t /*key*/, SegmentData /*data*/) override {}
};

/// Steps other plans of one case, whole or on stretches, and compares a result with them.
struct Comparer {
  double suspect;
  const Backend& backend;
  int threads;
  const Progress& progress;

  /// `other` has `stride` samples for each one of the signals'.
  [[nodiscard]] Deviation operator()(const Signals& signals, Plan other, std::size_t stride) const {
    const auto [all, sampled] = steps_of(other);
    const auto lead = static_cast<double>(other.schedule.lead_steps);
    // A whole run is stepped unbroken, so that it also checks the seams.
    other.numerics.time_segments =
        sampled == all ? 1
                       : std::clamp(static_cast<double>(other.schedule.expected_steps) /
                                        (leads_per_stretch * lead),
                                    1.0, 1e5);
    const Task task(other);
    AllBut store;
    if (sampled < all) store.wanted = wanted_of(*task.segments);
    const Observer observer{.progress = [&](double fraction) { return progress.goes_on(fraction); },
                            .store = sampled < all ? &store : nullptr};
    const Result result = std::move(step({&task, 1}, backend, observer, threads).front());
    if (result.failure) throw RunError(*result.failure);
    if (result.status != Status::complete) throw Stopped();
    Deviation deviation = compare(signals, result, stride);
    if (sampled < all)
      keep_settled(*task.segments, store.wanted, signals.reception.value(), deviation);
    return deviation;
  }

  [[nodiscard]] std::set<std::size_t> wanted_of(const Segments& segments) const {
    std::set<std::size_t> wanted;
    for (std::size_t k = 0; k < stretches; ++k)
      wanted.insert(k * (segments.count() - 1) / (stretches - 1));
    std::size_t holding = 0;
    for (std::size_t k = 1; k < segments.count(); ++k) {
      if (settled_span(segments, k).first + segments.start_times[k / segments.per_start] <= suspect)
        holding = k;
    }
    wanted.insert(holding);
    return wanted;
  }

  /// The times of the samples that a segment gives in full, without its neighbours.
  static std::pair<double, double> settled_span(const Segments& segments, std::size_t index) {
    const Plan& plan = *segments.plan;
    const bool is_last = (index + 1) % segments.per_start == 0;
    return {static_cast<double>(segments.first_step(index)) * plan.schedule.dt,
            is_last ? HUGE_VAL
                    : plan.schedule.time(segments.next_cut(index)) -
                          IqReceiver::reach / plan.timeline.sample_rate};
  }

  static void keep_settled(const Segments& segments, const std::set<std::size_t>& wanted,
                           const Reception& reception, Deviation& deviation) {
    const std::size_t samples = reception.time.size();
    for (std::size_t k = 0; k < deviation.size(); ++k) {
      const std::size_t chirp = k / samples / segments.format.tones % segments.start_times.size();
      const auto holds = [&](std::size_t index) {
        const auto [from, to] = settled_span(segments, index);
        return index / segments.per_start == chirp && reception.time[k % samples] >= from &&
               reception.time[k % samples] <= to;
      };
      if (std::ranges::none_of(wanted, holds)) deviation[k] = {};
    }
  }
};

/// A chirp's late echoes leave the receiver's band in a static plasma too, and that is no error.
bool may_leave_the_band(const Plan& plan) {
  return changes(plan.experiment.plasma) &&
         (plan.experiment.waveform().is_steady() ||
          !frozen::is_small_shift(plan.shift, plan.timeline.sample_rate));
}

/// Runs each tone alone with a faster receiver, which could not separate the tones of a comb.
void add_filtered_out(const Plan& plan, const Reception& reception, const Comparer& compare_with,
                      Deviation& deviation) {
  const double widening =
      std::min(most_widening, std::floor(plan.experiment.band().low / plan.timeline.sample_rate));
  if (widening < 2) return;  // No receiver of this band passes much more.
  Plan wide = plan;
  const auto stride = static_cast<std::size_t>(widening);
  wide.schedule.snapshot_steps.clear();
  wide.timeline.sample_rate *= widening;
  wide.timeline.samples = (wide.timeline.samples - 1) * stride + 1;
  // The filter must still remove the lines at the rate of the updates.
  std::int64_t& interval = wide.schedule.density_update_interval;
  interval = std::min<std::int64_t>(
      interval, power_of_two_below(1 / (wide.timeline.sample_rate * wide.schedule.dt)));

  const std::size_t tones = plan.experiment.waveform().tones().size();
  for (std::size_t tone = 0; tone < tones; ++tone) {
    Signals own{.echo = {}, .reflection = {}, .reception = reception};
    if (auto alone = plan.experiment.waveform().one_tone(tone)) {
      wide.experiment.source.waveform = std::move(alone);
      own.reception->channels = {reception.channels[tone]};
    }
    const Deviation lost = compare_with(own, wide, stride);
    for (std::size_t k = 0; k < lost.size(); ++k) {
      if (lost[k].distance > frozen::noticeable_loss)
        deviation[tone * lost.size() + k].filtered_out = lost[k].distance;
    }
  }
}

}  // namespace

Plan finer_plan(const Plan& plan, std::optional<double> duration) {
  Experiment experiment = plan.experiment;
  experiment.output.snapshots = std::size_t{0};
  experiment.output.echo = false;
  Numerics numerics{.tolerance = plan.numerics.tolerance, .chosen = plan.numerics.chosen};
  numerics.chosen.density_updates *= 2;
  if (experiment.waveform().pulse() != nullptr) {
    experiment.duration = duration;
  } else {
    experiment.output.sample_rate = plan.timeline.sample_rate;
    numerics.chosen.wait *= 2;
  }
  numerics.cells = twice_the_cells(plan);
  return make_plan(experiment, numerics, plan.design.precision);
}

double step_cost(const Plan& plan) {
  const std::int64_t interval = plan.schedule.density_update_interval;
  return node_cost(plan.problem.equations) +
         (interval == 0 ? 0 : density_cost / static_cast<double>(interval));
}

double run_cost(const Plan& plan) { return cost_of(plan, steps_of(plan).first); }

double finer_run_cost(const Plan& plan) {
  const auto lead = static_cast<double>(plan.schedule.lead_steps);
  const auto [all, sampled] = steps_of(plan);
  const auto tones = static_cast<double>(plan.experiment.waveform().tones().size());
  if (tones == 0) return 8 * cost_of(plan, all);
  const double finer = 4 * cost_of(plan, all + lead);
  const double in_stretches = 4 * cost_of(plan, 2 * (stretches + 1) * leads_per_stretch * lead);
  return (finer < cheap ? finer : std::min(finer, in_stretches)) +
         (may_leave_the_band(plan) ? tones * cost_of(plan, sampled) : 0);
}

Deviation deviation_from_finer_run(const Plan& plan, const Result& result, double suspect,
                                   const Backend& backend, int threads, const Progress& progress) {
  const Comparer compare_with{suspect, backend, threads, progress};
  const double end = plan.schedule.time(result.steps);
  Deviation deviation;
  try {
    deviation = compare_with(result, finer_plan(plan, 2 * end), 1);
  } catch (const DeviceError&) {
    throw;
  } catch (const Error&) {
    if (!result.reflection) throw;
    // The plasma need not be valid after the end of the first run.
    deviation = compare_with(result, finer_plan(plan, plan.experiment.duration.value_or(end)), 1);
  }
  // The finer run keeps a part of the error (Richardson).
  const float kept = has_jumps(plan) ? 1.0F / 3 : 1.0F / 15;
  for (ValueDeviation& value : deviation) value.own_error = kept * value.distance;
  if (result.reception && may_leave_the_band(plan))
    add_filtered_out(plan, *result.reception, compare_with, deviation);
  return deviation;
}

}  // namespace yeecho::fdtd
