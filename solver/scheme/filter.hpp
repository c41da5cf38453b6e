#pragma once
// The upper-hybrid layer absorbs a wave by winding the electrons' motion along x into ever finer
// ripples. A grid unwinds them again and sends out a false echo, unless they are removed at the
// scale of a cell. That motion holds half of the ripples' energy at any density; Ex holds next to
// none in thin plasma.

#include "solver/scheme/site.hpp"

namespace yeecho::scheme {

/// The filter reads this many nodes on each side.
inline constexpr int filter_reach = 4;

/// What the filter reads of a node. Its share of the conserved energy is `weight` `velocity`².
template <class Real>
struct Ripple {
  Real velocity = 0;  ///< vx + Ex/2
  Real weight = 0;    ///< W; 0 at the port, at the metal and beyond.
};

template <class Cell>
YEECHO_INLINE Ripple<typename Cell::Real> ripple_of(const Site<Cell>& site,
                                                    const typename Cell::Medium& medium,
                                                    const Stencil& stencil, double plasma) {
  return {Cell::to_vector(site.v, medium).x + Cell::to_vector(site.e, medium).x / 2,
          static_cast<typename Cell::Real>(accurate_terms(stencil.order, plasma, 0).big_w)};
}

/// vx -= D4(least W × D4(velocity)) / (512 W), where D4 is the fourth central difference and the
/// least W is that of its five nodes. So it takes energy out however the density jumps.
/// `near[k]` is the ripple, from before the filter, k nodes away.
template <class Cell>
YEECHO_INLINE void filter(Site<Cell>& site, const typename Cell::Medium& medium,
                          const Ripple<typename Cell::Real>* near) {
  using Real = typename Cell::Real;
  if (near->weight == 0) return;
  const auto fourth_difference = [](const auto& f) {
    return (f(-2) + f(2)) - 4 * (f(-1) + f(1)) + 6 * f(0);
  };
  const auto less = [](Real a, Real b) { return a < b ? a : b; };
  const Real force = fourth_difference([&](int away) {
    const Ripple<Real>* at = near + away;
    const Real least = less(
        less(less(at[-2].weight, at[-1].weight), less(at[1].weight, at[2].weight)), at->weight);
    return least * fourth_difference([at](int k) { return at[k].velocity; });
  });

  // Only the change passes through the frame, so that rounding never scales the fields.
  constexpr int count = numbers_in<typename Cell::Field, Real>;
  Real change[count];
  Real numbers[count];
  scatter(Cell::to_field({force / (-512 * near->weight), 0, 0}, medium), change, 1);
  scatter(site.v, numbers, 1);
  for (int k = 0; k < count; ++k) numbers[k] += change[k];
  site.v = gather<typename Cell::Field>(numbers, 1);
}

}  // namespace yeecho::scheme
