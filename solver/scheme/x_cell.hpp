#pragma once

#include "solver/scheme/gyration.hpp"

namespace yeecho::scheme {

/// E across a static field along y; inward is x, and sideways is z. 16 instructions an update.
template <class Number, Collisions collisions>
struct XCell {
  using Real = Number;
  template <class Other>
  using With = XCell<Other, collisions>;
  static constexpr int polarizations = 1;
  static constexpr int instructions = 16;

  struct Field {
    Across<Real> across;
    friend YEECHO_INLINE Field operator*(const Real& factor, Field f) {
      return {{factor * f.across.inward, factor * f.across.sideways}};
    }
  };

  struct Medium : GyrationMedium<Real, collisions> {
    Real restoring;  ///< -W / eps
  };

  static YEECHO_INLINE Medium medium(const Stencil& stencil, const NodePlasma& plasma) {
    const Terms terms = terms_of(stencil, plasma);
    Medium medium{};
    medium.set(stencil, terms, -plasma.r[1], plasma.nu);  // x × z = -y
    medium.restoring = static_cast<Real>(-terms.big_w / terms.eps);
    return medium;
  }

  static YEECHO_INLINE Vector<Real> to_vector(const Field& f, const Medium&) {
    return {f.across.inward, 0, f.across.sideways};
  }
  static YEECHO_INLINE Field to_field(const Vector<Real>& f, const Medium&) { return {{f.x, f.z}}; }
  static YEECHO_INLINE Wave<Real, 1> wave(const Field& e, const Medium&) {
    return {{e.across.sideways}};
  }

  static YEECHO_INLINE Field next_velocity(const Field& v, const Field& e, const Medium& medium) {
    return {gyrate_velocity(v.across, e.across, medium)};
  }

  static YEECHO_INLINE Field next_field(const Field& e, const Field& v, const Medium& medium,
                                        const Wave<Real, 1>& curl) {
    return {gyrate_field(e.across, v.across.sideways, curl.part[0], medium.restoring,
                         v.across.inward, medium)};
  }
};

}  // namespace yeecho::scheme
