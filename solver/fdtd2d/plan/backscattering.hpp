#pragma once

#include "solver/core/warning.hpp"
#include "solver/experiment/experiment.hpp"

namespace yeecho::fdtd2d {

/// Warns if the fluctuations cannot give a tilted beam a true Doppler peak: they lack its
/// wavenumber, or a file's frames lie too far apart. `mean` is the experiment without them.
Warnings check_backscattering(const Experiment& experiment, const Experiment& mean);

}  // namespace yeecho::fdtd2d
