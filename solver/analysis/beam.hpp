#pragma once
// What an antenna loses of a Gaussian beam's echo, though the plasma reflects all of it.

#include "solver/experiment/experiment.hpp"
#include "solver/signal/signals.hpp"

namespace yeecho {

/// The fraction of the amplitude that a beam's tilt leaves: exp(-(k w0)² (1 - cos tilt)). It is 1
/// for a plane wave.
double tilt_factor(const Source& source, double frequency);

/// The echo as a plane wave would give it. A beam's echo is divided by that of a mirror with the
/// same delay, which removes the loss by spreading and by tilt, and the Gouy phase.
Reflection as_plane_wave(Reflection reflection, const Source& source);

}  // namespace yeecho
