#pragma once

#include "io/import/cut.hpp"

namespace yeecho::importing {

/// The plasma of the whole cross-section: maps of psi_n and the field, and profiles against psi_n.
/// On the line of sight it is that of the cut.
Plasma plane_through(const Profiles& profiles, const Equilibrium& equilibrium, const Cut& cut,
                     double sol_decay);

}  // namespace yeecho::importing
