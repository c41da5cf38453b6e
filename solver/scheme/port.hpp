#pragma once

#include "solver/scheme/site.hpp"

namespace yeecho::scheme {

/// The node at x = 0: half a cell of plasma that faces endless vacuum.
///
/// Vacuum waves have c B = E going out and -E coming in, so at x = 0
///     h = leak (E' + E - 4 launched),        curl = 2 (h[1/2] - h),
/// where leak is the vacuum's admittance over 2 S. That launches the source and lets the echo
/// leave. E' is linear in the curl, E' = free + M curl, which makes the pair explicit:
///     curl = (1/2 + leak M)^-1 (h[1/2] - leak (free + E - 4 launched)).
template <class Cell>
class Port {
  using Real = typename Cell::Real;
  using Medium = typename Cell::Medium;
  using Transverse = WaveOf<Cell>;

 public:
  YEECHO_INLINE Port(const Stencil& stencil, const Medium& medium, double plasma)
      : medium_(medium),
        leak_(static_cast<Real>(0.5 * vacuum_admittance(stencil, plasma) /
                                ::sqrt(stencil.courant_squared))) {
    Transverse column[Cell::polarizations];
    for (int k = 0; k < Cell::polarizations; ++k) {
      Transverse unit{};
      unit.part[k] = 1;
      column[k] =
          Real{0.5} * unit + leak_ * Cell::wave(Cell::next_field({}, {}, medium, unit), medium);
    }
    if constexpr (Cell::polarizations == 1) {
      inverse_[0] = {{1 / column[0].part[0]}};
    } else {
      const Real scale =
          1 / (column[0].part[0] * column[1].part[1] - column[0].part[1] * column[1].part[0]);
      inverse_[0] = scale * Transverse{{column[1].part[1], -column[0].part[1]}};
      inverse_[1] = scale * Transverse{{-column[1].part[0], column[0].part[0]}};
    }
  }

  [[nodiscard]] YEECHO_INLINE Transverse wave(const Site<Cell>& site) const {
    return Cell::wave(site.e, medium_);
  }

  /// Advances the node; `site.h` is already advanced.
  YEECHO_INLINE void advance(Site<Cell>& site, Real launched) const {
    site.v = Cell::next_velocity(site.v, site.e, medium_);
    Transverse outside = wave(site);
    outside.part[0] = less_product(Real{4}, launched, outside.part[0]);
    outside = outside + Cell::wave(Cell::next_field(site.e, site.v, medium_, {}), medium_);

    Transverse curl = less_product(leak_, outside.part[0], site.h.part[0]) * inverse_[0];
    if constexpr (Cell::polarizations == 2) {
      curl = curl + less_product(leak_, outside.part[1], site.h.part[1]) * inverse_[1];
    }
    site.e = Cell::next_field(site.e, site.v, medium_, curl);
  }

 private:
  Medium medium_;
  Real leak_;
  Transverse inverse_[Cell::polarizations];  ///< The columns of (1/2 + leak M)^-1
};

}  // namespace yeecho::scheme
