#pragma once
// Profiles against toroidal flux, and the check of a profile file's own radius.

#include "io/import/equilibrium.hpp"
#include "io/import/profiles.hpp"

namespace yeecho::importing {

/// Puts profiles that are given against rho_tor against psi_n, and leaves any others as they are.
/// Throws InputError if the equilibrium cannot relate the two.
Profiles against_poloidal_flux(Profiles profiles, const Equilibrium& equilibrium);

/// A warning, with no key, if the profiles' own radius puts the edge elsewhere than the
/// equilibrium.
Warnings check_own_radius(const Profiles& profiles, const Equilibrium& equilibrium);

}  // namespace yeecho::importing
