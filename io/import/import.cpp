#include "io/import/import.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/import/tabulate.hpp"
#include "solver/core/errors.hpp"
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
}

}  // namespace

Imported import_case(const Request& request) {
  check_choices(request);
  const auto [equilibrium, profiles, description, times, warnings] = read_shot(request.files);
  Imported imported{cut_through(profiles, equilibrium, request.sight), {}, {}, times};
  const Cut& cut = imported.cut;
  if (request.mode == Mode::x && !equilibrium && profiles.toroidal_field.values.empty()) {
    throw InputError("--polarization",
                     "X needs a magnetic field; give --equilibrium, or a column "
                     "such as \"Bt [T]\"");
  }

  imported.warnings = warnings + cut.warnings;

  Experiment& experiment = imported.experiment;
  experiment.description =
      fmt::format("{}. Outside the profiles, density and temperature decay over {:g} m.",
                  description, request.sight.sol_decay);
  experiment.antenna = cut.antenna;
  experiment.length = cut.length;
  experiment.plasma = cut.plasma;
  const ChosenBand chosen =
      request.band ? ChosenBand{*request.band, {}} : choose_band(cut, request.mode, request.cutoff);
  imported.warnings = imported.warnings + chosen.warnings;
  experiment.source.waveform = std::make_shared<Pulse>(chosen.band);
  experiment.source.polarization = request.mode;
  experiment.source.aligned_at =
      std::clamp(rounded(cut.separatrix.value_or(cut.measured_from), 1e4), 0.0, cut.length);

  return imported;
}

}  // namespace yeecho::importing
