#pragma once
// The layers of an inversion are those of the solvers' fluid. So the phase that hot electrons add
// is first taken out of the echoes. It depends on the profile, which is why that is done in rounds.

#include "solver/analysis/inversion.hpp"
#include "solver/optics/cyclotron.hpp"

namespace yeecho {

/// An echo that has lost more dB than this may be the absorbing layer's, and not the cutoff's.
inline constexpr double hiding_loss = 10;

/// The known plasma with the density that an inversion found, from its first good layer on.
/// `starts_known` keeps the known density in front of that one. It is empty without two layers.
PlasmaSamples plasma_found(const Cutoffs& found, const PlasmaSamples& known, bool starts_known);

/// The echoes that the fluid would have given. `invert` may be rough.
Echoes without_hot_phase(Echoes echoes, const PlasmaSamples& known, bool starts_known,
                         const std::function<Cutoffs(const Echoes&)>& invert);

/// The loss of these rising frequencies in a plasma on evenly spaced nodes.
CyclotronLoss cyclotron_loss(const PlasmaSamples& plasma, Mode mode,
                             const std::vector<double>& frequencies);

}  // namespace yeecho
