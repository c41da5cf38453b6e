#pragma once
// The first stage of the I/Q receiver, for a time segment.
//
// A sample is the sum over the steps of h(t) x(t), with h the receiver's filter and x the mixed
// field. Within a bin of consecutive steps, h is replaced by the cubic through its values at the
// four Gauss points. So a bin is reduced to four sums, and h is needed only at those points.

#include "solver/core/host_device.hpp"

namespace yeecho::fdtd::scheme {

inline constexpr int bin_points = 4;

/// A bin is at most this fraction of a sample. The cubic then misses h by under 3e-5.
inline constexpr double longest_bin = 0.25;

/// The place of a point in its bin, from -1 to 1.
YEECHO_INLINE constexpr double bin_point(int point) {
  const double away = point == 0 || point == 3 ? 0.8611363115940526 : 0.3399810435848563;
  return point < 2 ? -away : away;
}

/// The weight of step `step` of a bin of `steps`, in the sum of a point: Lagrange's polynomial.
YEECHO_INLINE double bin_weight(int point, int step, int steps) {
  const double place = (2 * step + 1 - steps) * (1.0 / steps);
  double above = 1;
  double below = 1;
  for (int other = 0; other < bin_points; ++other) {
    if (other == point) continue;
    above *= place - bin_point(other);
    below *= bin_point(point) - bin_point(other);
  }
  return above * (1 / below);
}

}  // namespace yeecho::fdtd::scheme
