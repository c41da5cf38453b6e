#pragma once

#include "io/import/equilibrium_data.hpp"

namespace yeecho::importing {

/// The values that a G-EQDSK's header states a second time.
struct HeaderCopies {
  Point axis;
  double psi_axis = 0;
  double psi_boundary = 0;
};

/// Where a copy differs from the value in `data`, keeps the one that fits psi on the grid, and adds
/// a warning that starts with `name`.
void settle_copies(EquilibriumData& data, const HeaderCopies& copies, const std::string& name);

}  // namespace yeecho::importing
