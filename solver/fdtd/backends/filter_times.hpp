#pragma once

#include <algorithm>
#include <cstdint>

#include "solver/fdtd/scheme/terms.hpp"

namespace yeecho::fdtd {

/// How many of `steps` steps can be taken, after `done`, before the filter is due.
inline std::int64_t steps_to_filter(std::int64_t interval, std::int64_t done, std::int64_t steps) {
  return interval == 0 ? steps : std::min(steps, interval - done % interval);
}

/// The shorter of two intervals, where 0 stands for never.
inline std::int64_t shorter_interval(std::int64_t a, std::int64_t b) {
  return a == 0 || b == 0 ? a + b : std::min(a, b);
}

YEECHO_INLINE bool filter_is_due(std::int64_t interval, std::int64_t done) {
  return interval != 0 && done % interval == 0;
}

/// The interval for kernels that count steps from the start of a `block`, a power of two. Their
/// last step is the run's step `end`.
inline std::int64_t interval_within(std::int64_t block, std::int64_t interval, std::int64_t end) {
  return interval <= block ? interval : filter_is_due(interval, end) ? block : 0;
}

}  // namespace yeecho::fdtd
