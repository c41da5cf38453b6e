#include "solver/fdtd/run/self_check.hpp"

#include <fmt/format.h>

#include "solver/fdtd/plan/grid_judge.hpp"
#include "solver/frequency/tones.hpp"
#include "solver/frequency/verify.hpp"
#include "solver/plasma/density_sampler.hpp"

namespace yeecho::fdtd {
namespace {

using frequency::Question;
using frequency::Worst;

/// One solution costs about as much as ten steps, so this keeps the check to a twentieth of a run.
constexpr double steps_per_solution = 200;
/// Where the frozen solution does not hold, the grid is judged at this many moments,
constexpr std::size_t frozen_moments = 16;
/// each at this many frequencies.
constexpr std::size_t frozen_frequencies = 9;
/// A cause that accounts for less than this share of an error is not named.
constexpr double telling_share = 0.4;
/// A finer grid shows whether more cells would help. It has this many times the cells.
constexpr std::size_t finer = 4;

std::vector<Question> frozen_targets(const Plan& plan, const std::vector<double>& moments) {
  const Waveform& waveform = plan.experiment.waveform();
  const std::size_t count = std::min(moments.size(), frozen_moments);
  std::vector<Question> targets;
  for (std::size_t k = 0; k < count; ++k) {
    const double time = moments[k * (moments.size() - 1) / std::max<std::size_t>(count - 1, 1)];
    const std::vector<double> frequencies =
        waveform.duration() ? std::vector{waveform.tones().front().frequency(time)}
                            : waveform.typical_frequencies(frozen_frequencies);
    for (const double frequency : frequencies) targets.push_back({frequency, time});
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

/// The plasma that the grid sees at one moment: smooth curves through its nodes.
Experiment as_sampled(const Plan& plan, double time) {
  const PlasmaSamples& nodes = plan.plasma();
  const auto through = [&](const std::vector<double>& values) {
    return Table("plasma", nodes.x, values);
  };
  const auto& [bx, by, bz] = nodes.magnetic_field;
  Experiment sampled = plan.experiment;
  sampled.plasma = {through(DensitySampler(plan.experiment.plasma, nodes.x).at(time)),
                    through(nodes.temperature),
                    through(nodes.collision_rate),
                    {through(bx), through(by), through(bz)},
                    {},
                    {},
                    {}};
  return sampled;
}

/// For an error that the grid does not explain.
std::string cause_in_time(const Plan& plan, const Worst& worst) {
  const Experiment& experiment = plan.experiment;
  const double lead = -plan.timeline.start;
  if (experiment.waveform().pulse() != nullptr) {
    return "the run ended while the plasma still rang at that frequency; set a longer duration_s, "
           "or use \"solver\": \"frequency\"";
  }
  if (changes(experiment.plasma) && worst.time > lead) {
    return "the grid is fine enough, but the plasma changes between two updates of its density, or "
           "traps the wave; smooth any sudden change";
  }
  return fmt::format(
      "the plasma rings at that frequency for longer than the {:.3g} s that the source runs before "
      "t = 0; {}, or use \"solver\": \"frequency\"",
      lead,
      experiment.waveform().duration()
          ? "lengthen source.sweep_time_s, move the start of source.band_hz"
          : "leave the first samples out");
}

std::string cause_of(const Plan& plan, const frequency::Solver& solver,
                     const frequency::Backend& backend, const Worst& worst,
                     const Progress& progress) {
  const Question target{worst.frequency, worst.time};
  const GridJudge judge(plan, solver, {target}, progress);
  const double of_grid = judge.error_with(plan.cells()).error;
  if (of_grid < telling_share * worst.error) return cause_in_time(plan, worst);

  const Experiment sampled = as_sampled(plan, worst.time);
  const frequency::Solver on_nodes(sampled, plan.preview, backend,
                                   demands_for(plan.cells(), plan.options.phase_tolerance));
  const double of_sampling =
      distance(on_nodes.solve({&target, 1}, frequency::Slopes::no, progress).front().echo.value,
               solver.solve({&target, 1}, frequency::Slopes::no, progress).front().echo.value);
  if (of_sampling > telling_share * of_grid) {
    return fmt::format(
        "the profiles have detail between the nodes, which are {:.3g} m apart; smooth it, raise "
        "grid.cells from {} until it spans a few cells, or use \"solver\": \"frequency\"",
        plan.dx(), plan.cells());
  }
  const Ray ray = RayTracer(plan.plasma(), plan.experiment.far_end)
                      .trace(plan.preview.polarization.mode, worst.frequency);
  if (plan.experiment.far_end == FarEnd::absorber && ray.end == RayEnd::none &&
      judge.error_with(finer * plan.cells()).error > of_grid / 2) {
    return "the absorber reflects it, because it lies just above the cutoff of the plasma at the "
           "far end; change grid.length_m or the band, or use \"solver\": \"frequency\"";
  }
  return fmt::format(
      "the grid is too coarse; raise grid.cells from {}{}, or use \"solver\": \"frequency\"",
      plan.cells(), plan.options.cells ? ", set it to \"auto\"" : "");
}

void check(const Plan& plan, Result& result, const CheckBackends& backends,
           const Progress& progress) {
  const frequency::Solver solver(plan.experiment, plan.preview, backends.solving,
                                 demands_for(plan.cells(), plan.options.phase_tolerance));
  const frequency::Deviation deviation =
      verify(solver, result,
             {.most_solutions = static_cast<double>(result.steps) / steps_per_solution,
              .shift = plan.shift},
             progress);
  Worst worst = deviation.worst;
  if (!deviation.moments_left_out.empty()) {
    worst.take(typical_error(
        GridJudge(plan, solver, frozen_targets(plan, deviation.moments_left_out), progress)
            .errors_with(plan.cells())));
    result.verified_on = VerifiedOn::frozen_moments;
    worst.take({result.unsettled.first, result.unsettled.second, plan.timeline.record_end});
  }
  result.verified_error = worst.error;
  const bool moves = changes(plan.experiment.plasma);
  result.warnings =
      result.warnings + band_warnings(deviation.filtered_out, plan.timeline.sample_rate);

  const double tolerance = std::max(frequency::default_tolerance, plan.options.phase_tolerance);
  if (worst.error <= tolerance) return;
  std::string cause = worst.error == deviation.filtered_out.error
                          ? "the echo leaves the receiver's band; raise output.sample_rate_hz"
                          : cause_of(plan, solver, backends.solving, worst, progress);
  if (worst.error > deviation.worst.error)
    cause +=
        ". This figure comes from frozen moments and may be far too large, so compare with a run "
        "on twice the cells";
  result.warnings.push_back(
      {"verified_error", "verified_error",
       fmt::format("the result is {:.2g} from the frequency-domain solution at {:.5g} GHz{}, above "
                   "{:g}: {}",
                   worst.error, worst.frequency / 1e9,
                   moves ? fmt::format(" and t = {:.4g} s", worst.time) : "", tolerance, cause)});
}

}  // namespace

void check_result(const Plan& plan, Result& result, const CheckBackends& backends,
                  const Progress& progress) {
  if (result.status != Status::complete) return;
  try {
    check(plan, result, backends, progress);
  } catch (const Stopped&) {
    result.status = Status::interrupted;
    result.verified_error.reset();
  } catch (const Error& error) {
    // A plasma that is valid on the nodes and at the updates, and not between them.
    result.fail(error);
  }
}

}  // namespace yeecho::fdtd
