#include "solver/fdtd/run/finer_run.hpp"

#include <algorithm>
#include <set>

#include "solver/fdtd/plan/auto_absorber.hpp"
#include "solver/fdtd/plan/auto_cells.hpp"
#include "solver/fdtd/run/simulate.hpp"
#include "solver/fdtd/segments/receiver.hpp"
#include "solver/fdtd/segments/segment_signal.hpp"

namespace yeecho::fdtd {
namespace {

/// A run that costs less than this, which is some seconds of a core, is always stepped whole.
constexpr double cheap = 5e10;
/// A longer record is compared in this many stretches and the suspect's, each this many times its
/// lead-in long.
constexpr std::size_t stretches = 4;
constexpr double leads_per_stretch = 3;
/// A receiver that is this many times faster shows what the run's own one lost.
constexpr double most_widening = 8;

double lead_cost(const Plan& plan) {
  return static_cast<double>(plan.schedule.lead_steps) * step_cost(plan);
}

/// Twice the length removes most of an absorber's echo, and that is enough to show it. A refinement
/// must remove all of it, so that goes further.
double finer_absorber(const Plan& plan) {
  return std::max(longer_absorber(plan, 2), plan.design.least_index / 2);
}

/// The fraction of a plan's steps that is compared, if its run costs `scale` times more.
double compared_fraction(const Plan& plan, double scale = 1) {
  if (plan.experiment.waveform().pulse() != nullptr || scale * run_cost(plan) < cheap) return 1;
  return std::min(1.0, (stretches + 1) * leads_per_stretch * lead_cost(plan) / run_cost(plan));
}

/// Has an empty signal for every segment but the wanted ones, so that only those are stepped.
class Stretches : public SegmentStore {
 public:
  Stretches(const Segments& segments, double suspect) : segments_(segments) {
    std::size_t holding = 0;
    for (std::size_t k = 1; k < segments.count(); ++k) {
      if (settled_from(k) + segments.start_times[k / segments.per_start] <= suspect) holding = k;
    }
    wanted_.insert(holding);
    for (std::size_t k = 0; k < stretches; ++k)
      wanted_.insert(k * (segments.count() - 1) / (stretches - 1));
  }

  [[nodiscard]] bool has(std::size_t key) const override { return !wanted_.contains(key); }
  [[nodiscard]] SegmentData recall(std::size_t /*key*/) const override { return data_of({}); }
  void keep(std::size_t /*key*/, SegmentData /*data*/) override {}

  /// Whether a wanted segment gives this sample in full, without its neighbours.
  [[nodiscard]] bool hold(std::size_t channel, double time) const {
    const Plan& plan = *segments_.plan;
    const std::size_t chirp = channel / segments_.format.tones % segments_.start_times.size();
    return std::ranges::any_of(wanted_, [&](std::size_t k) {
      return k / segments_.per_start == chirp && time >= settled_from(k) &&
             ((k + 1) % segments_.per_start == 0 ||
              time + IqReceiver::reach / plan.timeline.sample_rate <=
                  plan.schedule.time(segments_.next_cut(k)));
    });
  }

 private:
  /// One lead-in after the segment's first step.
  [[nodiscard]] double settled_from(std::size_t index) const {
    return static_cast<double>(segments_.first_step(index)) * segments_.plan->schedule.dt;
  }

  const Segments& segments_;
  std::set<std::size_t> wanted_;
};

/// Steps another plan of the case, and compares signals with it. That plan has `stride` samples for
/// each one of theirs.
using Comparer = std::function<Deviation(Plan, const Signals&, std::size_t stride)>;

/// Whether by the plasma's changes. The frozen solution shows the beats that leave it.
bool may_leave_the_band(const Plan& plan) {
  return changes(plan.experiment.plasma) && plan.experiment.waveform().pulse() == nullptr &&
         (plan.experiment.waveform().is_steady() ||
          !frozen::is_small_shift(plan.shift, plan.timeline.sample_rate));
}

/// Runs each tone alone with a faster receiver, which could not separate the tones of a comb.
void add_filtered_out(const Plan& plan, const Result& result, const Comparer& compare_with,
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
    Signals own{.echo = {}, .reflection = {}, .reception = result.reception};
    if (auto alone = plan.experiment.waveform().one_tone(tone)) {
      wide.experiment.source.waveform = std::move(alone);
      own.reception->channels = {result.reception->channels[tone]};
    }
    const Deviation lost = compare_with(wide, own, stride);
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
  Numerics numerics{.cells = twice_the_cells(plan),
                    .tolerance = plan.numerics.tolerance,
                    .chosen = plan.numerics.chosen};
  numerics.chosen.density_updates *= 2;
  numerics.chosen.absorber_index = finer_absorber(plan);
  if (experiment.waveform().pulse() != nullptr) {
    experiment.duration = duration;
  } else {
    experiment.output.sample_rate = plan.timeline.sample_rate;
    numerics.chosen.wait *= 2;
  }
  return make_plan(experiment, numerics, plan.design.precision);
}

Deviation deviation_from_finer_run(const Plan& plan, const Result& result, double suspect,
                                   const Backend& backend, int threads, const Progress& progress) {
  const Comparer compare_with = [&](Plan other, const Signals& signals, std::size_t stride) {
    const bool is_whole = compared_fraction(other) == 1;
    const double stretch = leads_per_stretch * static_cast<double>(other.schedule.lead_steps);
    // A whole run is stepped unbroken, so that it also checks the seams.
    other.numerics.time_segments =
        is_whole
            ? 1
            : std::clamp(static_cast<double>(other.schedule.expected_steps) / stretch, 1.0, 1e5);
    const Task task(other);
    std::optional<Stretches> stepped;
    if (!is_whole) stepped.emplace(*task.segments, suspect);
    const Observer observer{.progress = [&](double fraction) { return progress.goes_on(fraction); },
                            .store = stepped ? &*stepped : nullptr};
    Deviation deviation =
        compare(signals, completed(step({&task, 1}, backend, observer, threads)), stride);
    for (std::size_t k = 0; stepped && k < deviation.size(); ++k) {
      const std::vector<double>& times = signals.reception->time;
      if (!stepped->hold(k / times.size(), times[k % times.size()])) deviation[k] = {};
    }
    return deviation;
  };
  const double end = plan.schedule.time(result.steps);
  Deviation deviation;
  try {
    deviation = compare_with(finer_plan(plan, 2 * end), result, 1);
  } catch (const DeviceError&) {
    throw;
  } catch (const Error&) {
    if (!result.reflection) throw;
    // The plasma need not be valid after the end of the first run.
    deviation = compare_with(finer_plan(plan, plan.experiment.duration.value_or(end)), result, 1);
  }
  // The finer run keeps a part of the error (Richardson).
  const float kept = has_jumps(plan) ? 1.0F / 3 : 1.0F / 15;
  for (ValueDeviation& value : deviation) value.own_error = kept * value.distance;
  if (may_leave_the_band(plan)) add_filtered_out(plan, result, compare_with, deviation);
  return deviation;
}

double finer_run_cost(const Plan& plan) {
  const auto tones = static_cast<double>(plan.experiment.waveform().tones().size());
  const double cost = run_cost(plan);
  const double of_grid =
      static_cast<double>(plan.cells()) / static_cast<double>(plan.problem.nodes());
  const double length = of_grid + (1 - of_grid) * plan.design.least_index / finer_absorber(plan);
  const double whole = length * (tones == 0 ? 8 * cost : 4 * (cost + lead_cost(plan)));
  return std::min(whole, 8 * length * cost * compared_fraction(plan, whole / cost)) +
         (may_leave_the_band(plan) ? tones * cost * compared_fraction(plan) : 0);
}

}  // namespace yeecho::fdtd
