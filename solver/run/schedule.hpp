#pragma once

#include "solver/run/motion.hpp"
#include "solver/run/plan.hpp"

namespace yeecho {

/// A run's times in seconds, which do not depend on the time step.
struct Timeline {
  double start = 0;     ///< Before t = 0.
  double watched = 0;   ///< The end of what the user sees: snapshots are spread up to here.
  double expected = 0;  ///< Stepping ends here, or for a pulse whose echo goes on,
  double latest = 0;    ///< here at the latest.
  double sample_rate = 0;
};

/// From a plan's case and rays. Throws InputError for a receiver that cannot work, and adds to the
/// plan's warnings.
Timeline make_timeline(Plan& plan);

/// Throws InputError for too many steps, or a plasma that changes too fast.
Schedule make_schedule(Plan& plan, const Timeline& timeline, const std::optional<Motion>& motion,
                       double dt);

}  // namespace yeecho
