#pragma once
// The rule for a profile's errors. The profile is simulated in full wave, and that echo goes
// through the same analysis. What comes out differently corrects the profile, and sets its error
// bars.

#include "solver/analysis/layer_pass.hpp"
#include "solver/analysis/resolution.hpp"

namespace yeecho {

/// Each list has a value for each knot.
struct TestedProfile {
  std::vector<double> x;
  std::vector<double> error;
};

/// `knots` are the sound ones of the pass, as they were peeled. `may_peak` tells that the
/// plasma ended them and the band did not, so the density need not rise behind them.
TestedProfile tested_profile(const LayerPass& pass, std::span<const Knot> knots,
                             const Smoother& smoother, bool may_peak);

/// The cutoffs of the first `count` knots. One that is NaN takes the one before it.
std::vector<double> positions_of(std::span<const Knot> knots, std::size_t count);

}  // namespace yeecho
