#pragma once

#include <vector>

#include "solver/experiment/experiment.hpp"

namespace yeecho {

/// The moments from t = 0 to `duration` at which a brief movement or blob changes fastest, and at
/// which it is highest. A formula that changes at a like pace throughout the run gives none.
std::vector<double> brief_events(const Experiment& experiment, double duration);

}  // namespace yeecho
