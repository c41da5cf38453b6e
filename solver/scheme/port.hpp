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
  using Field = typename Cell::Field;
  using Transverse = WaveOf<Cell>;
  static constexpr int components = numbers_in<Field, Real>;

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
    const auto answer = [&](const Transverse& curl) {
      return Cell::next_field({}, {}, medium, curl);
    };
    if constexpr (Cell::polarizations == 1) {
      response_[0] = answer({{1 / column[0].part[0]}});
    } else {
      const Real scale =
          1 / (column[0].part[0] * column[1].part[1] - column[0].part[1] * column[1].part[0]);
      response_[0] = answer(scale * Transverse{{column[1].part[1], -column[0].part[1]}});
      response_[1] = answer(scale * Transverse{{-column[1].part[0], column[0].part[0]}});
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
    const Field free = Cell::next_field(site.e, site.v, medium_, {});
    outside = outside + Cell::wave(free, medium_);

    Real e[components];
    scatter(free, e, 1);
    for (int k = 0; k < Cell::polarizations; ++k) {
      const Real push = less_product(leak_, outside.part[k], site.h.part[k]);
      Real response[components];
      scatter(response_[k], response, 1);
      for (int c = 0; c < components; ++c) e[c] = add_product(push, response[c], e[c]);
    }
    site.e = gather<Field>(e, 1);
  }

 private:
  Medium medium_;
  Real leak_;
  Field response_[Cell::polarizations];  ///< E' for each column of (1/2 + leak M)^-1 as the curl.
};

}  // namespace yeecho::scheme
