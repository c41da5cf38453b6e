#pragma once
// The density of a time segment between its frames.

#include <cstddef>
#include <cstdint>

#include "solver/core/host_device.hpp"

namespace yeecho::fdtd::scheme {

/// Which frames give the density of one update, and with what weights.
struct FrameBlend {
  int first = 0;
  int count = 1;
  double weights[4] = {1};

  /// w = (wp dt)² at a node. `frames` points at frame `first`.
  [[nodiscard]] YEECHO_INLINE double at(const float* frames, std::size_t nodes,
                                        std::size_t node) const {
    double w = 0;
    for (int k = 0; k < 4; ++k) {
      if (k < count) w += weights[k] * static_cast<double>(frames[k * nodes + node]);
    }
    return w > 0 ? w : 0;
  }
};

/// Frame k is the density of the update that starts at step `first_step` + k `spacing`.
struct FrameSteps {
  std::int64_t first_step = 0;
  std::int64_t spacing = 1;

  /// An update between two frames takes the cubic through the nearest four.
  [[nodiscard]] YEECHO_INLINE FrameBlend blend(std::int64_t step) const {
    const auto before = static_cast<int>((step - first_step) / spacing);
    const std::int64_t past = step - first_step - before * spacing;
    if (past == 0) return {before};
    const double u = static_cast<double>(past) / static_cast<double>(spacing);
    return {before - 1,
            4,
            {-u * (u - 1) * (u - 2) / 6, (u + 1) * (u - 1) * (u - 2) / 2,
             -(u + 1) * u * (u - 2) / 2, (u + 1) * u * (u - 1) / 6}};
  }
};

}  // namespace yeecho::fdtd::scheme
