#pragma once
// One step of one node and the link after it, for any cell type.

#include <cstring>

#include "solver/scheme/wave.hpp"

namespace yeecho::scheme {

template <class Cell>
using WaveOf = Wave<typename Cell::Real, Cell::polarizations>;

/// The state of a node, and h half a cell after it.
template <class Cell>
struct Site {
  typename Cell::Field e;
  typename Cell::Field v;
  WaveOf<Cell> h;
};

/// In the absorber each of h, v and E is multiplied by exp(-sigma dt) after its update. A factor
/// of 1 changes no bit, so a backend may treat any site as absorbing.
template <class Real, bool absorbing>
struct Damping {
  template <class Value>
  [[nodiscard]] YEECHO_INLINE Value at_node(const Value& value) const {
    return value;
  }
  template <class Value>
  [[nodiscard]] YEECHO_INLINE Value at_link(const Value& value) const {
    return value;
  }
};

template <class Real>
struct Damping<Real, true> {
  Real node;
  Real link;

  template <class Value>
  [[nodiscard]] YEECHO_INLINE Value at_node(const Value& value) const {
    return node * value;
  }
  template <class Value>
  [[nodiscard]] YEECHO_INLINE Value at_link(const Value& value) const {
    return link * value;
  }
};

/// Faraday's law: h' = h + E[i+1] - E[i].
template <class Transverse, class AnyDamping>
YEECHO_INLINE Transverse next_link(const Transverse& h, const Transverse& e_before,
                                   const Transverse& e_after, const AnyDamping& damping) {
  return damping.at_link(h + (e_after - e_before));
}

/// The electrons' motion, then Ampère's law. `site.h` and `h_before` are already advanced.
template <class Cell, class AnyDamping>
YEECHO_INLINE void advance_node(Site<Cell>& site, const typename Cell::Medium& medium,
                                const WaveOf<Cell>& h_before, const AnyDamping& damping) {
  site.v = damping.at_node(Cell::next_velocity(site.v, site.e, medium));
  site.e = damping.at_node(Cell::next_field(site.e, site.v, medium, site.h - h_before));
}

/// A metal node has no coefficients, so its fields stay zero.
template <class Cell>
YEECHO_INLINE typename Cell::Medium medium_of(const Stencil& stencil, const NodePlasma& plasma) {
  return plasma.metal ? typename Cell::Medium{} : Cell::medium(stencil, plasma);
}

// Backends store sites and media as their numbers, each `stride` after the one before.

template <class Record, class Real>
inline constexpr int numbers_in = sizeof(Record) / sizeof(Real);

template <class Record, class Real, class Index>
YEECHO_INLINE Record gather(const Real* first, Index stride) {
  Real numbers[numbers_in<Record, Real>];
  for (int k = 0; k < numbers_in<Record, Real>; ++k) numbers[k] = first[k * stride];
  Record record;
  memcpy(&record, numbers, sizeof record);
  return record;
}

template <class Record, class Real, class Index>
YEECHO_INLINE void scatter(const Record& record, Real* first, Index stride) {
  Real numbers[numbers_in<Record, Real>];
  memcpy(numbers, &record, sizeof record);
  for (int k = 0; k < numbers_in<Record, Real>; ++k) first[k * stride] = numbers[k];
}

}  // namespace yeecho::scheme
