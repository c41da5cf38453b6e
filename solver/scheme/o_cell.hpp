#pragma once

#include "solver/scheme/wave.hpp"

namespace yeecho::scheme {

/// E along z, and the static field too if there is one: 6 instructions an update.
template <class Number, Collisions collisions>
struct OCell {
  using Real = Number;
  template <class Other>
  using With = OCell<Other, collisions>;
  static constexpr int polarizations = 1;
  static constexpr int instructions = 6;

  /// The components that E and v have in this cell.
  struct Field {
    Real z;
    friend YEECHO_INLINE Field operator*(const Real& factor, Field f) { return {factor * f.z}; }
  };

  struct Medium : Friction<Real, collisions> {
    Real coupling;  ///< S² / eps
    Real drive;     ///< W / eps
  };

  static YEECHO_INLINE Medium medium(const Stencil& stencil, const NodePlasma& plasma) {
    const Terms terms = terms_of(stencil, plasma);
    Medium medium{};
    medium.set_friction(plasma.nu);
    medium.coupling = static_cast<Real>(stencil.courant_squared / terms.eps);
    medium.drive = static_cast<Real>(terms.big_w / terms.eps);
    return medium;
  }

  static YEECHO_INLINE Vector<Real> to_vector(const Field& f, const Medium&) { return {0, 0, f.z}; }
  static YEECHO_INLINE Field to_field(const Vector<Real>& f, const Medium&) { return {f.z}; }
  static YEECHO_INLINE Wave<Real, 1> wave(const Field& e, const Medium&) { return {{e.z}}; }

  /// v' - v = E - nu (v' + v)/2
  static YEECHO_INLINE Field next_velocity(const Field& v, const Field& e, const Medium& medium) {
    return {accelerate(v.z, e.z, medium)};
  }

  /// eps (E' - E) = S² curl - W v'
  static YEECHO_INLINE Field next_field(const Field& e, const Field& v, const Medium& medium,
                                        const Wave<Real, 1>& curl) {
    return {add_product(medium.coupling, curl.part[0], less_product(medium.drive, v.z, e.z))};
  }
};

}  // namespace yeecho::scheme
