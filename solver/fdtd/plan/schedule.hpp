#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "solver/fdtd/plan/timeline.hpp"
#include "solver/optics/fluctuation_rates.hpp"

namespace yeecho::fdtd {

/// A timeline in steps. The case alone fixes it, so that no result depends on how it is run.
struct Schedule : Clock {
  std::int64_t expected_steps = 0;
  std::int64_t most_steps = 0;               ///< A pulse may need more steps than expected.
  std::int64_t density_update_interval = 0;  ///< 0 for a static plasma.
  std::vector<std::int64_t> snapshot_steps;  ///< Rising.
};

/// `rates` are those of a changing plasma. Throws InputError if it changes too fast for `dt`.
Schedule make_schedule(const Experiment& experiment, const Timeline& timeline,
                       const std::optional<FluctuationRates>& rates, double dt, double more_updates,
                       bool jump_moves);

}  // namespace yeecho::fdtd
