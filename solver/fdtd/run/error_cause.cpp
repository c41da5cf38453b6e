#include "solver/fdtd/run/error_cause.hpp"

#include <fmt/format.h>

#include "solver/fdtd/grid/cell_averages.hpp"
#include "solver/fdtd/plan/grid_error.hpp"
#include "solver/plasma/density_sampler.hpp"

namespace yeecho::fdtd {
namespace {

/// A cause that accounts for less than this fraction of an error is not named.
constexpr double telling_fraction = 0.4;
/// A finer grid shows whether more cells would help. It has this many times the cells.
constexpr std::size_t finer = 4;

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

}  // namespace

bool has_jumps(const Plan& plan) {
  return !CellAverages(plan.experiment.plasma, plan.plasma(), plan.design).jumps().empty();
}

const char* ErrorCause::other_solver() const {
  return can_freeze_ ? R"(, or use "solver": "frequency")" : "";
}

std::string ErrorCause::ringing() const {
  const Waveform& waveform = plan_.experiment.waveform();
  if (waveform.pulse() != nullptr) {
    return fmt::format(
        "the run ended while the plasma still rang at that frequency; set a longer duration_s{}",
        other_solver());
  }
  return fmt::format(
      "the plasma rings at that frequency for longer than the {:.3g} s that the source runs before "
      "t = 0; {}{}",
      -plan_.timeline.start,
      waveform.duration() ? "start source.band_hz well before that frequency and leave the first "
                            "samples out, or lengthen source.sweep_time_s a great deal"
                          : "set a duration_s many times that long and leave the first samples out",
      other_solver());
}

std::string ErrorCause::absorber() const {
  return fmt::format(
      "the absorber reflects what is launched just above the cutoff of the plasma at the far "
      "end; change grid.length_m or the band{}",
      other_solver());
}

std::string ErrorCause::coarse_grid() const {
  return fmt::format("the grid is too coarse; raise grid.cells from {}{}{}", plan_.cells(),
                     plan_.numerics.cells ? " or set it to \"auto\"" : "", other_solver());
}

std::optional<std::string> ErrorCause::hidden_detail(const LargestError& of_grid) const {
  const FrozenCase target{of_grid.frequency, of_grid.time};
  const Experiment sampled = as_sampled(plan_, of_grid.time);
  const frequency::SlabSolver on_nodes(
      sampled, plan_.preview, backend_,
      frequency::tolerances_for(plan_.cells(), plan_.numerics.tolerance));
  const auto echo = [&](const frequency::SlabSolver& solver) {
    return solver.solve({&target, 1}, Slopes::no, progress_).front().echo.value;
  };
  if (distance(echo(on_nodes), echo(solver_)) <= telling_fraction * of_grid.error)
    return std::nullopt;
  if (plan_.problem.equations != Equations::o_mode && has_jumps(plan_)) {
    return fmt::format(
        "the density jumps, and in a magnetic field more cells resolve a jump only slowly or not "
        "at all; give it its real width, of at least a few cells of {:.3g} m{}",
        plan_.dx(), other_solver());
  }
  return fmt::format(
      "the profiles have detail between the nodes, which are {:.3g} m apart; smooth it or raise "
      "grid.cells from {} until it spans a few cells{}",
      plan_.dx(), plan_.cells(), other_solver());
}

bool ErrorCause::reaches_absorber(const LargestError& largest) const {
  if (plan_.experiment.far_end != FarEnd::absorber) return false;
  PlasmaSamples plasma = plan_.plasma();
  plasma.density = DensitySampler(plan_.experiment.plasma, plasma.x).at(largest.time);
  return RayTracer(plasma, FarEnd::absorber)
             .trace(plan_.preview.polarization.mode, largest.frequency)
             .end == RayEnd::none;
}

std::string ErrorCause::when_frozen(const LargestError& largest) const {
  const GridError grid(plan_, solver_, {{largest.frequency, largest.time}}, progress_);
  const double of_grid = grid.error_with(plan_.cells()).error;
  if (of_grid < telling_fraction * largest.error) {
    const bool has_settled = plan_.experiment.waveform().pulse() == nullptr &&
                             changes(plan_.experiment.plasma) &&
                             largest.time > -plan_.timeline.start;
    return has_settled ? "the grid is fine enough, but the plasma changes between two updates of "
                         "its density, or traps the wave; smooth any sudden change"
                       : ringing();
  }
  if (auto detail = hidden_detail({of_grid, largest.frequency, largest.time}))
    return std::move(*detail);
  if (reaches_absorber(largest) && grid.error_with(finer * plan_.cells()).error > of_grid / 2)
    return absorber();
  return coarse_grid();
}

std::string ErrorCause::in_both_runs(const LargestError& largest) const {
  if (auto detail = hidden_detail(largest)) return std::move(*detail);
  return plan_.experiment.far_end == FarEnd::absorber ? absorber() : ringing();
}

std::string ErrorCause::by_running(const SecondRun& second, const Refinement& all,
                                   const LargestError& change) const {
  const auto explains = [&](const Refinement& one, double fraction = telling_fraction) {
    return second.change_with(one).value_or(LargestError{}).error > fraction * change.error;
  };
  // A signal that has not settled is furthest off at its start.
  const bool is_early =
      plan_.experiment.waveform().pulse() != nullptr || change.time < -plan_.timeline.start;
  if (explains({.wait = all.wait}, is_early ? telling_fraction : 1 - telling_fraction / 2))
    return ringing();
  if (changes(plan_.experiment.plasma) && explains({.density_updates = all.density_updates})) {
    return fmt::format(
        "the plasma changes between two updates of its density; smooth any sudden change{}",
        plan_.experiment.waveform().pulse() == nullptr ? ", or raise output.sample_rate_hz" : "");
  }
  // A frozen plasma can magnify both the grid's error and the detail's fraction of it.
  const double of_grid = GridError(plan_, solver_, {{change.frequency, change.time}}, progress_)
                             .error_with(plan_.cells())
                             .error;
  return hidden_detail({std::max(of_grid, change.error), change.frequency, change.time})
      .value_or(coarse_grid());
}

}  // namespace yeecho::fdtd
