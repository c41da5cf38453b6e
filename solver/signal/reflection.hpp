#pragma once

#include <span>

#include "solver/optics/preview.hpp"
#include "solver/signal/signals.hpp"

namespace yeecho {

/// What to do with the end of a record.
struct Ending {
  std::size_t taper = 0;  ///< The last samples, which are tapered to zero.
  /// If set, the plasma still rings, and nothing but ringing comes after this time. Its tail is
  /// then added in the place of the taper, if the record is long enough to fit it.
  std::optional<double> ringing_from = {};
  /// Ringing that adds less than this to the reflection in one block of the fit is noise.
  double noise = 1e-7;
};

/// The spectrum of an echo at this sample rate over the pulse's. At the lowest frequency the phase
/// takes the branch nearest `first_phase`. Without that, the phase and the delay are left out.
Reflection reflection_of(Echo echo, double rate, const PulseShape& pulse,
                         std::span<const double> frequencies, const Ending& ending,
                         std::optional<double> first_phase);

/// Gives the phase the turn that is nearest to geometrical optics, wherever that holds. Between two
/// such places it jumps at most once.
void follow_optics(Reflection& reflection, const Preview& preview);

}  // namespace yeecho
