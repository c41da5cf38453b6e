#pragma once
// The upper-hybrid layer absorbs a wave by winding Ex into ever finer ripples. A grid unwinds them
// again and sends out a false echo, unless they are removed at the scale of a cell.

#include "solver/scheme/site.hpp"

namespace yeecho::scheme {

/// The filter reads this many nodes on each side, and leaves that many at each end alone.
inline constexpr int filter_reach = 4;

/// d = -D8(Ex) / (512 (eps - W/4)), then Ex += d and vx -= d/2; changing Ex alone is unstable.
/// `ex(k)` is Ex, from before the filter, k nodes away.
template <class Cell, class Neighbours>
YEECHO_INLINE void filter(Site<Cell>& site, const typename Cell::Medium& medium, const Terms& terms,
                          const Neighbours& ex) {
  using Real = typename Cell::Real;
  const Real eighth_difference = (ex(-4) + ex(4)) - 8 * (ex(-3) + ex(3)) + 28 * (ex(-2) + ex(2)) -
                                 56 * (ex(-1) + ex(1)) + 70 * ex(0);
  const Real d = eighth_difference / static_cast<Real>(-512 * (terms.eps - terms.big_w / 4));

  // Only the change passes through the frame, so that rounding never scales the fields.
  constexpr int count = numbers_in<typename Cell::Field, Real>;
  Real change[count];
  Real numbers[numbers_in<Site<Cell>, Real>];
  scatter(Cell::to_field({d, 0, 0}, medium), change, 1);
  scatter(site, numbers, 1);
  for (int k = 0; k < count; ++k) {
    numbers[k] += change[k];
    numbers[count + k] -= change[k] / 2;
  }
  site = gather<Site<Cell>>(numbers, 1);
}

}  // namespace yeecho::scheme
