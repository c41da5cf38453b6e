#pragma once
// The plasma along a line of sight.

#include <optional>

#include "io/import/equilibrium.hpp"
#include "io/import/profiles.hpp"
#include "solver/core/warning.hpp"
#include "solver/experiment/experiment.hpp"

namespace yeecho::importing {

/// What the user chose of the line, in metres.
struct Sight {
  std::optional<double> r;
  std::optional<double> z;
  Side side = Side::outboard;
  double sol_decay = 0.01;
};

/// Positions are x, the distance from the antenna.
struct Cut {
  std::optional<Antenna> antenna;
  double length = 0;
  Plasma plasma;             ///< Each profile is a table, or 0.
  double measured_from = 0;  ///< Before this, the density is the scrape-off layer's rule.
  double measured_to = 0;    ///< Past this, it holds its last value.
  std::optional<double> separatrix;
  std::optional<double> wall_r;
  double field_known_from = 0;  ///< Before this, the poloidal field is held.
  Warnings warnings;
};

/// Throws InputError, naming the flag, if the line cannot be placed. Profiles against rho_tor must
/// first be put against psi_n.
Cut cut_through(const Profiles& profiles, const std::optional<Equilibrium>& equilibrium,
                const Sight& sight);

/// The field and the flux alone. The antenna is at the wall, unless it is given.
Cut cut_through(const Equilibrium& equilibrium, const Sight& sight);

}  // namespace yeecho::importing
