#include "io/import/import.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "io/import/band.hpp"
#include "io/import/tabulate.hpp"
#include "solver/run/plan.hpp"

namespace yeecho::importing {
namespace {

void check_band(const Pulse& band) {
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

std::string describe(const Request& request, const Profiles& profiles) {
  std::string text = fmt::format("Imported from {} ({}, against {})", request.profiles,
                                 profiles.format, name_of(profiles.coordinate));
  if (request.equilibrium) text += fmt::format(" and {} (G-EQDSK)", *request.equilibrium);
  return text + fmt::format(". Outside the profiles, density and temperature decay over {:g} m.",
                            request.sight.sol_decay);
}

/// The default number of cells, or more if the grid's own error would pass 0.004. That leaves most
/// of `verify`'s 0.01 for what the grid does not decide, such as the end of the record.
std::size_t enough_cells(Case spec) {
  const std::size_t usual = *spec.grid.cells;
  const auto& band = std::get<Pulse>(spec.source.signal);
  spec.output.frequencies = {band.low, band.high};
  spec.grid.cells.reset();
  spec.grid.phase_tolerance = 0.004;
  const std::size_t needed = make_plan(std::move(spec), Precision::double_precision).cells();
  return needed <= usual ? usual : (needed + 999) / 1000 * 1000;
}

}  // namespace

Imported import_case(const Request& request) {
  if (request.band) check_band(*request.band);
  const Profiles profiles = parse_profiles(read_text_file(request.profiles),
                                           request.equilibrium ? Prefer::flux : Prefer::space);
  std::optional<Equilibrium> equilibrium;
  if (request.equilibrium) {
    equilibrium.emplace(parse_geqdsk(read_text_file(*request.equilibrium)), *request.equilibrium);
  }
  Imported imported{cut_through(profiles, equilibrium, request.sight), {}, {}};
  const Cut& cut = imported.cut;
  if (request.mode == Mode::x && !equilibrium && profiles.toroidal_field.values.empty()) {
    throw InputError("--polarization",
                     "X needs a magnetic field; give --equilibrium, or a column "
                     "such as \"Bt [T]\"");
  }

  if (equilibrium) imported.warnings = equilibrium->warnings();
  for (const std::string& warning : profiles.warnings) {
    imported.warnings.push_back(request.profiles + ": " + warning);
  }
  std::ranges::copy(cut.warnings, std::back_inserter(imported.warnings));

  Case& spec = imported.spec;
  spec.description = describe(request, profiles);
  spec.antenna = cut.antenna;
  spec.grid.length = cut.length;
  spec.plasma = cut.plasma;
  spec.source.signal = request.band ? *request.band : choose_band(cut, request.mode);
  spec.source.polarization = request.mode;
  spec.source.aligned_at =
      std::clamp(rounded(cut.separatrix.value_or(cut.measured_from), 1e4), 0.0, cut.length);
  spec.grid.cells = enough_cells(spec);
  return imported;
}

}  // namespace yeecho::importing
