#pragma once

#include "io/import/equilibrium_data.hpp"
#include "io/import/text.hpp"

namespace yeecho::importing {

bool is_geqdsk(const TextFile& file);

/// Throws InputError. What follows psi is often miscounted, so it is taken only if it reads well.
EquilibriumData parse_geqdsk(const TextFile& file);

}  // namespace yeecho::importing
