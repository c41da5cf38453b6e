#pragma once
// Echoes that are strong and clear, and yet do not come from a cutoff that the inversion can place.

#include "solver/analysis/echoes.hpp"

namespace yeecho {

/// Where the wave just passes a peak or a plateau of the density, its delay has a peak that a
/// window of this width cannot follow. What comes after it may be a valley or the wall, so that is
/// flagged as hidden. If the delay soon returns to what it was, the peak only counts as a gap.
void flag_delay_peaks(Echoes& echoes, double width);

/// Flags all echoes if they are those of a wall at this distance, seen through little or no plasma.
void flag_bare_wall(Echoes& echoes, double distance);

}  // namespace yeecho
