#include "io/import/import.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/import/plane.hpp"
#include "io/import/tabulate.hpp"
#include "solver/core/errors.hpp"
#include "solver/experiment/comb.hpp"
#include "solver/experiment/pulse.hpp"

namespace yeecho::importing {
namespace {

void check_band(const Band& band) {
  if (!(band.low >= 1e8 && band.high <= 1e13)) {
    throw InputError("--band",
                     fmt::format("{:g} to {:g} Hz is not a band of microwaves; give it in "
                                 "Hz, such as 50e9 75e9",
                                 band.low, band.high));
  }
  if (!(band.low < band.high)) {
    throw InputError("--band",
                     fmt::format("{:g} to {:g} Hz does not rise; give the lower frequency "
                                 "first",
                                 band.low, band.high));
  }
}

void check_choices(const Request& request) {
  if (request.band) check_band(*request.band);
  if (request.cutoff && request.mode == Mode::o)
    throw InputError("--cutoff", "is for the X mode; add --polarization X, or leave it out");
  if (request.cutoff && request.band)
    throw InputError("--cutoff", "picks a band, and so does --band; give one of them");
  if (!request.frequencies.empty() && (request.band || request.cutoff))
    throw InputError("--frequency", "takes the place of the band; leave out --band and --cutoff");
  for (const double frequency : request.frequencies) {
    if (!(frequency >= 1e8 && frequency <= 1e13))
      throw InputError(
          "--frequency",
          fmt::format("{:g} Hz is no microwave; give it in Hz, such as 60e9", frequency));
  }
  if (request.has_first_fringe &&
      (request.mode == Mode::o || request.cutoff == Cutoff::left || request.band ||
       !request.frequencies.empty() || request.sight.side == Side::inboard))
    throw InputError(
        "--first-fringe",
        "widens the band that import chooses for the X mode's right-hand cutoff from outboard; "
        "add --polarization X, and leave out --band and --frequency");
  if (request.is_plane && !request.files.equilibrium && !request.files.imas)
    throw InputError("--2d", "needs the flux surfaces; give --equilibrium GFILE or --imas");
  if (!request.is_plane && (request.elevation || request.waist))
    throw InputError(request.waist ? "--waist" : "--elevation",
                     "is for a beam in two dimensions; add --2d");
  if (request.elevation && !(std::abs(*request.elevation) < 90))
    throw InputError("--elevation", fmt::format("is {:g}; give an angle between -90 and 90 degrees",
                                                *request.elevation));
  if (request.waist && !(*request.waist > 0 && *request.waist < 0.5))
    throw InputError(
        "--waist", fmt::format("is {:g}; give the beam's 1/e field radius in metres, such as 0.02",
                               *request.waist));
}

/// A beam starts in vacuum. Gives the antenna's R at which the density has faded enough for that.
double radius_in_vacuum(const Cut& cut, const Band& band, double sol_decay) {
  constexpr double faint = 2.5e-4;  // Of the lowest cutoff's density.
  const double density = std::get<Table>(cut.plasma.density).at(0);
  const double excess = density / (faint * cutoff_density(band.low));
  const Antenna& antenna = cut.antenna.value();
  if (excess <= 1) return antenna.r;
  const double distance = sol_decay * std::log(excess) + std::max(-cut.measured_from, 0.0);
  return std::max(rounded(antenna.major_radius(-distance - 5e-4), 1e3), 1e-3);
}

/// Four wavelengths, as a usual antenna has, but no less than one at the bottom of a wide band.
double usual_waist(const Band& band) {
  return rounded(speed_of_light * std::max(8 / (band.low + band.high), 1 / band.low), 1e4);
}

/// The first fringe lies above the cyclotron frequency at the antenna, and the analysis needs to
/// see a little of the band below it.
double below_first_fringe(const Cut& cut) {
  return 1e9 * std::floor(sample(cut.plasma, {0}).local(0).wc_size() / (2 * pi * 1e9) - 0.5);
}

Experiment field_alone(const Cut& cut, const Request& request, const std::string& description) {
  const char* flag = request.is_plane               ? "--2d"
                     : request.cutoff               ? "--cutoff"
                     : request.has_first_fringe     ? "--first-fringe"
                     : !request.frequencies.empty() ? "--frequency"
                                                    : nullptr;
  if (flag != nullptr)
    throw InputError(flag, "needs a density; give --profiles too, or leave it out");
  Experiment experiment;
  experiment.description = description + ".";
  experiment.antenna = cut.antenna;
  experiment.length = cut.length;
  experiment.plasma = cut.plasma;
  experiment.source.polarization = request.mode;
  experiment.source.aligned_at = std::clamp(rounded(cut.separatrix.value(), 1e4), 0.0, cut.length);
  if (request.band) experiment.source.waveform = std::make_shared<Pulse>(*request.band);
  return experiment;
}

}  // namespace

Imported import_case(const Request& request) {
  check_choices(request);
  const auto [equilibrium, profiles, description, times, warnings] = read_shot(request.files);
  if (profiles.density.values.empty()) {
    const Cut cut = cut_through(equilibrium.value(), request.sight);
    return {cut, field_alone(cut, request, description), warnings, times};
  }
  Cut cut = cut_through(profiles, equilibrium, request.sight);
  if (request.mode == Mode::x && !equilibrium && profiles.toroidal_field.values.empty()) {
    throw InputError("--polarization",
                     "X needs a magnetic field; give --equilibrium, or a column "
                     "such as \"Bt [T]\"");
  }

  Experiment experiment;
  Source& source = experiment.source;
  Warnings of_band;
  if (!request.frequencies.empty()) {
    source.waveform = std::make_shared<Comb>(request.frequencies);
  } else {
    ChosenBand chosen =
        request.band ? ChosenBand{*request.band, {}}
                     : choose_band(cut, request.mode,
                                   request.has_first_fringe ? Cutoff::right : request.cutoff);
    if (request.has_first_fringe)
      chosen.band.low = std::min(chosen.band.low, below_first_fringe(cut));
    of_band = chosen.warnings;
    source.waveform = std::make_shared<Pulse>(chosen.band);
  }
  Sight sight = request.sight;
  if (request.is_plane) {
    if (!sight.r) sight.r = radius_in_vacuum(cut, experiment.band(), sight.sol_decay);
    cut = cut_through(profiles, equilibrium, sight);
    source.waist = request.waist.value_or(usual_waist(experiment.band()));
  }
  experiment.description =
      fmt::format("{}. Outside the profiles, density and temperature decay over {:g} m.",
                  description, sight.sol_decay);
  experiment.antenna = cut.antenna;
  experiment.length = cut.length;
  experiment.plasma = request.is_plane
                          ? plane_through(profiles, equilibrium.value(), cut, sight.sol_decay)
                          : cut.plasma;
  source.polarization = request.mode;
  source.aligned_at =
      std::clamp(rounded(cut.separatrix.value_or(cut.measured_from), 1e4), 0.0, cut.length);
  return {cut, experiment, warnings + cut.warnings + of_band, times};
}

}  // namespace yeecho::importing
