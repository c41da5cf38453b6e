#include "app/analyze/case_analysis.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "solver/core/errors.hpp"
#include "solver/experiment/polarization.hpp"

namespace yeecho {
namespace {

using Numbers = std::vector<double>;

/// Why points with each flag are NaN, and the way out.
struct FlagAdvice {
  Flag flag;
  WarningCode code;
  const char* text;
};
constexpr auto flag_advice = std::to_array<FlagAdvice>({
    {Flag::hidden, "hidden",
     "they lie behind a layer that could not be seen, such as a peak or a plateau of the density"},
    {Flag::inconsistent, "inconsistent",
     "no density that rises inwards gives their phase, as behind a peak of the density; for a "
     "measurement, also check the polarization, the field and the calibration"},
    {Flag::other_cutoff, "other_cutoff",
     "the X mode is not reflected there at the cutoff that the inversion follows; move the band, "
     "or choose the other one with --cutoff"},
    {Flag::mixed_modes, "mixed_modes",
     "the echo mixes the O and X modes; set source.polarization and source.aligned_at_m to launch "
     "one"},
});

/// Frequencies that pass through, or that a chirp's record misses, are no surprise.
void warn_of_flags(const std::vector<std::int64_t>& flags, const Numbers& frequencies,
                   FarEnd far_end, const Assumptions& assumptions, CaseReport& report) {
  const auto count = [&](Flag flag) { return std::ranges::count(flags, static_cast<int>(flag)); };
  if (count(Flag::good) == 0 && assumptions.edge && count(Flag::inconsistent) > 0) {
    report.warnings.push_back(
        {"edge_too_deep", "--edge",
         fmt::format("the first echo came back before it could have reached x = {:g} m; lower it",
                     *assumptions.edge)});
    return;
  }
  for (const FlagAdvice& advice : flag_advice) {
    const Flag flag = advice.flag;
    const auto first = std::ranges::find(flags, static_cast<int>(flag));
    // A band may well begin below the first fringe.
    const auto good = std::ranges::find(flags, static_cast<int>(Flag::good));
    if (first == flags.end() || (flag == Flag::other_cutoff && good != flags.end() &&
                                 std::find(good, flags.end(), *first) == flags.end()))
      continue;
    report.warnings.push_back(
        {advice.code, "/profile",
         fmt::format("{} of the cutoffs, from {:.4g} GHz, are NaN: {}", count(flag),
                     frequencies[first - flags.begin()] / 1e9, advice.text)});
  }
  if (count(Flag::no_echo) + count(Flag::no_cutoff) == std::ssize(flags)) {
    report.warnings.push_back({"no_profile", "/profile",
                               count(Flag::no_cutoff) == 0 || assumptions.edge
                                   ? "no frequency came back from a cutoff; lower the band"
                                   : "no frequency came back from a cutoff of the known density; "
                                     "lower the band, or give an --edge if that density is wrong"});
  } else if (far_end != FarEnd::wall && count(Flag::no_cutoff) > 0) {
    report.warnings.push_back(
        {"no_cutoff", "/profile",
         fmt::format(
             "{} of the cutoffs are NaN: they lie beyond the end of the grid; raise grid.length_m",
             count(Flag::no_cutoff))});
  }
}

}  // namespace

bool refuses_tilt(const Source& source, CaseReport& report) {
  const Direction direction = source.direction;
  if (!direction.is_tilted()) return false;

  report.findings.tilted = true;
  report.warnings.push_back(
      {"no_profile", "/profile",
       fmt::format("the launch is tilted by {:.3g} degrees, so the wave turns before the cutoff "
                   "that the inversion assumes, and only the delays are given; for a profile, "
                   "run with source.elevation_deg and source.azimuth_deg at 0",
                   std::asin(std::hypot(direction.ny, direction.nz)) * 180 / pi)});
  return true;
}

void check_assumptions(const Assumptions& assumptions, const PlasmaSamples& plasma, Mode mode) {
  if (assumptions.edge >= plasma.x.back()) {
    throw InputError("--edge", fmt::format("{:g} is off the grid; give an x from 0 to {:g} m",
                                           *assumptions.edge, plasma.x.back()));
  }
  if (assumptions.cutoff && mode == Mode::o)
    throw InputError("--cutoff",
                     "is for the X mode, and the config launches the O mode; leave it out, or set "
                     "source.polarization to \"X\"");
}

void add_profile(const Inversion& found, const Numbers& frequency, const Experiment& experiment,
                 const PlasmaSamples& plasma, const Assumptions& assumptions, CaseReport& report) {
  Findings& findings = report.findings;
  const Mode mode = polarization_of(experiment, plasma).mode;
  const bool is_compared = findings.signals.empty() || has_density(plasma);
  const Numbers unknown(frequency.size(), NAN);
  const Cutoffs truth =
      is_compared ? true_cutoffs(plasma, mode, frequency) : Cutoffs{unknown, unknown};
  std::vector<std::int64_t> flags;
  for (std::size_t k = 0; k < found.flag.size(); ++k) {
    flags.push_back(static_cast<std::int64_t>(found.flag[k]));
    ++findings.flags[flags.back()];
    if (found.flag[k] != Flag::good) continue;
    findings.cutoff.add(found.x[k]);
    findings.error_bar.add(found.x_error[k]);
    if (found.cutoff != Cutoff::o) findings.field_shift.add(found.field_shift[k]);
    if (!is_compared) continue;
    findings.cutoff_error.add(std::abs(found.x[k] - truth.x[k]));
    findings.density_error.add(std::abs(found.density[k] / truth.density[k] - 1));
    findings.misplacement.add(distance_to_density(plasma, found.x[k], found.density[k]));
  }
  findings.cutoffs_met.insert(cutoff_names[static_cast<std::size_t>(found.cutoff)]);
  warn_of_flags(flags, frequency, experiment.far_end, assumptions, report);

  const std::vector<std::string> on{"frequency"};
  report.add_axis("/profile/frequency", "Hz", "frequency", frequency);
  report.add("/profile/x", on, "m", "position of the cutoff, from the inversion", found.x);
  report.add("/profile/x_error", on, "m", "standard deviation of that position", found.x_error);
  report.add("/profile/x_scatter", on, "m", "part of x_error that differs between measurements",
             found.x_scatter);
  report.add("/profile/density", on, "m-3", "density at the cutoff, from the inversion",
             found.density);

  report.add("/profile/flag", on, "1", "why the cutoff was not found", std::move(flags));
  report.add_radius("/profile/R", "frequency", "major radius of the cutoff, from the inversion",
                    found.x, experiment.antenna);
  report.add_flux("/profile/psi_n", "frequency", found.x, experiment.plasma);
  if (!is_compared) return;
  report.add("/profile/x_true", on, "m", "true position of the cutoff", truth.x);
  report.add("/profile/density_true", on, "m-3", "true density at the cutoff", truth.density);
  report.add_radius("/profile/R_true", "frequency", "true major radius of the cutoff", truth.x,
                    experiment.antenna);
}

void add_cyclotron_loss(const CyclotronLoss& estimate, CaseReport& report) {
  report.add("/profile/cyclotron_loss", {"frequency"}, "dB",
             "cyclotron loss of the cutoff's echo, there and back", estimate.loss);
  report.warnings =
      report.warnings +
      cyclotron_warnings(estimate, "/profile",
                         "an instrument hardly sees those layers, so use other frequencies");
}

}  // namespace yeecho
