#include "io/import/shot.hpp"

#include <fmt/format.h>

#include "io/import/equilibrium_data.hpp"
#include "io/import/imas.hpp"
#include "io/import/text.hpp"

namespace yeecho::importing {
namespace {

void check_flags(const ShotFiles& files) {
  if (!files.imas && !files.profiles && !files.equilibrium)
    throw InputError("--profiles",
                     "is required, unless --imas gives an entry, or --equilibrium the field alone");
  if (files.imas && files.profiles && files.equilibrium)
    throw InputError(
        "--imas",
        "has nothing left to give beside --equilibrium and --profiles; leave one of them out");
  if (files.time && !files.imas)
    throw InputError("--time", "chooses a slice of an IMAS entry; give --imas, or leave it out");
  if (files.time && !std::isfinite(*files.time))
    throw InputError("--time", "is not a number; give it in seconds");
}

/// `reads` says which kinds the flag takes.
TextFile read_text_for(const std::string& path, const std::string& reads) {
  return read_text_file(
      path, reads + ". If it is an IMAS entry (HDF5, netCDF or OMAS JSON), give it as --imas");
}

void add_time(Shot& shot, const char* what, const ImasSlice& slice) {
  shot.warnings = shot.warnings + slice.warnings();
  if (!std::isnan(slice.time()))
    shot.times +=
        fmt::format("{}{} at {:.9g} s", shot.times.empty() ? "" : ", ", what, slice.time());
}

}  // namespace

Shot read_shot(const ShotFiles& files) {
  check_flags(files);
  Shot shot;
  const auto entry = files.imas ? open_imas(*files.imas) : nullptr;
  const std::string entry_name = files.imas.value_or("");
  const bool has_equilibrium = files.equilibrium || files.imas;
  std::string profiles_name = files.profiles.value_or("");
  if (files.profiles) {
    shot.profiles = parse_profiles(
        read_text_for(
            *files.profiles,
            "--profiles reads a p-file, input.gacode or a table in plain text, such as CSV"),
        has_equilibrium ? Prefer::flux : Prefer::space);
  }
  double equilibrium_time = NAN;
  if (files.equilibrium) {
    shot.equilibrium.emplace(
        parse_geqdsk(read_text_for(*files.equilibrium, "--equilibrium reads a G-EQDSK")),
        *files.equilibrium);
  } else if (entry) {
    const ImasSlice slice(*entry, entry_name, {"equilibrium", "time_slice"}, files.time);
    shot.equilibrium.emplace(slice.equilibrium(), slice.place());
    equilibrium_time = slice.time();
    add_time(shot, "equilibrium", slice);
  }
  if (!files.profiles && (!entry || (!files.equilibrium && !entry->has("core_profiles")))) {
    const Equilibrium& equilibrium = shot.equilibrium.value();
    shot.description =
        fmt::format("Equilibrium from {} ({})", equilibrium.name(), equilibrium.data().format);
    shot.warnings = shot.warnings + equilibrium.warnings();
    return shot;
  }
  if (!files.profiles) {
    const ImasSlice slice(*entry, entry_name, {"core_profiles", "profiles_1d"}, files.time);
    shot.profiles = slice.profiles();
    profiles_name = slice.place();
    add_time(shot, "profiles", slice);
    // Times may have been saved in single precision.
    if (std::abs(slice.time() - equilibrium_time) > 1e-6 * std::abs(slice.time())) {
      shot.warnings.push_back(
          {"other_time", entry_name,
           fmt::format("the equilibrium is at {:.9g} s and the profiles at {:.9g} s; if the plasma "
                       "changed between them, give a --time that both have",
                       equilibrium_time, slice.time())});
    }
  }

  shot.description = fmt::format("Imported from {} ({}, against {})", profiles_name,
                                 shot.profiles.format, name_of(shot.profiles.coordinate));
  if (const auto& equilibrium = shot.equilibrium) {
    if (equilibrium->name() != profiles_name)
      shot.description +=
          fmt::format(" and {} ({})", equilibrium->name(), equilibrium->data().format);
    shot.profiles = against_poloidal_flux(std::move(shot.profiles), *equilibrium);
    shot.profiles.warnings = shot.profiles.warnings + check_own_radius(shot.profiles, *equilibrium);
    shot.warnings = shot.warnings + equilibrium->warnings();
  }
  for (const Warning& warning : shot.profiles.warnings)
    shot.warnings.push_back({warning.code, profiles_name, warning.text});
  return shot;
}

}  // namespace yeecho::importing
