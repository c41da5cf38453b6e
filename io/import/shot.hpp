#pragma once
// Reads the files that the user named.

#include "io/import/equilibrium.hpp"
#include "io/import/profiles.hpp"

namespace yeecho::importing {

/// Paths. A G-EQDSK or a profile file takes the place of that part of the IMAS entry.
struct ShotFiles {
  std::optional<std::string> equilibrium;
  std::optional<std::string> profiles;
  std::optional<std::string> imas;
  std::optional<double> time;  ///< In the IMAS entry.
};

struct Shot {
  std::optional<Equilibrium> equilibrium;
  Profiles profiles;  ///< With an equilibrium, they are not against rho_tor. They may be empty.
  std::string description;  ///< Where both came from.
  std::string times;        ///< Those taken from IMAS, in words; empty if there are none.
  Warnings warnings;
};

/// Throws InputError, naming the file and line or the flag.
Shot read_shot(const ShotFiles& files);

/// Puts profiles that are given against rho_tor against psi_n, and leaves any others as they are.
/// Throws InputError if the equilibrium cannot relate the two.
Profiles against_poloidal_flux(Profiles profiles, const Equilibrium& equilibrium);

/// A warning, with no key, if the profiles' own radius puts the edge elsewhere than the
/// equilibrium.
Warnings check_own_radius(const Profiles& profiles, const Equilibrium& equilibrium);

}  // namespace yeecho::importing
