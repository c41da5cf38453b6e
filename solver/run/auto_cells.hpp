#pragma once

#include <cstddef>

#include "solver/grid/discretise.hpp"
#include "solver/run/plan.hpp"

namespace yeecho {

/// No grid may have fewer cells to a wavelength in vacuum.
inline constexpr double fewest_cells_per_wavelength = 8;

std::size_t cells_for(const Grid& grid, double frequency, double cells_per_wavelength);

/// A little above the fewest cells whose error is within the case's tolerance. `trial` is its plan
/// on an odd, generous number of cells, and `design` what that was made from.
std::size_t choose_cells(const Plan& trial, const GridDesign& design);

}  // namespace yeecho
