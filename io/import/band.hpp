#pragma once

#include "io/import/cut.hpp"
#include "solver/optics/rays.hpp"

namespace yeecho::importing {

struct ChosenBand {
  Band band;
  Warnings warnings;
};

/// The widest band whose every frequency is reflected at a cutoff on a slope of the measured
/// profile, and comes back promptly and unabsorbed. From outboard, the X mode gets its right-hand
/// cutoff unless another is `wanted`. Throws InputError if there is none.
ChosenBand choose_band(const Cut& cut, Mode mode, std::optional<Cutoff> wanted);

}  // namespace yeecho::importing
