#pragma once
// What a case's fluctuations ask of the grid and of the time step, found by sampling them.

#include <optional>
#include <string>

#include "solver/run/plan.hpp"

namespace yeecho {

struct Motion {
  double max_density = 0;  ///< The highest seen, with a margin for what was not.
  double rate = 0;         ///< The angular frequency of the density's changes.
  double phase_rate = 0;   ///< How fast the echo's phase moves, in rad/s.
};

/// Samples a changing plasma from t = 0 to `duration`. The plan needs its plasma and rays.
Motion probe_motion(const Plan& plan, double duration);

/// A fluctuation that the grid cannot hold.
struct Aliasing {
  std::string key;
  std::string problem;
  bool severe = false;  ///< Otherwise the case may run, with a warning.
};

std::optional<Aliasing> find_aliasing(const Case& spec, std::size_t cells, double duration);

}  // namespace yeecho
