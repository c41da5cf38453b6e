#pragma once

#include "solver/core/warning.hpp"
#include "solver/experiment/experiment.hpp"

namespace yeecho {

/// The part of unit_warnings() that looks at the fluctuations and the displacement.
Warnings fluctuation_warnings(const Experiment& experiment);

}  // namespace yeecho
