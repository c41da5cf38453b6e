#pragma once

#include "solver/fdtd/scheme/gyration.hpp"

namespace yeecho::fdtd::scheme {

/// The full equations, for a static field in any direction: 35 instructions an update. E and v are
/// stored in the static field's frame, as an O part along that field and an X part across it. Only
/// the curl and the transverse E change frames.
///
/// With t the direction of the transverse static field, and theta the field's angle from x:
///     along    = cos(theta) x + sin(theta) t
///     inward   = sin(theta) x - cos(theta) t
///     sideways = t × x
template <class Number, Collisions collisions>
struct FullUpdate {
  using Real = Number;
  template <class Other>
  using With = FullUpdate<Other, collisions>;
  static constexpr int polarizations = 2;
  static constexpr int instructions = 35;

  struct Field {
    Real along;
    Across<Real> across;
    friend YEECHO_INLINE Field operator*(const Real& factor, Field f) {
      return {factor * f.along, {factor * f.across.inward, factor * f.across.sideways}};
    }
    friend YEECHO_INLINE Field operator-(Field a, Field b) {
      return {a.along - b.along, a.across - b.across};
    }
  };

  struct Coefficients : GyrationCoefficients<Real, collisions> {
    Real s2_over_eps;  ///< S² / eps
    Real sin_theta;
    Real minus_cos_theta;
    Real t_y;
    Real t_z;
  };

  static YEECHO_INLINE Coefficients coefficients(const Stencil& stencil, const NodePlasma& plasma) {
    const Terms terms = terms_of(stencil, plasma);
    const double* r = plasma.r;
    const double transverse_squared = r[1] * r[1] + r[2] * r[2];
    const double transverse = ::sqrt(transverse_squared);
    const double total = ::sqrt(transverse_squared + r[0] * r[0]);
    constexpr double negligible = 1e-100;  // Below this, squares lose digits and any frame will do.
    Coefficients coef{};
    coef.set(stencil, terms, total, plasma.friction());
    coef.s2_over_eps = static_cast<Real>(stencil.courant_squared / terms.eps);
    coef.sin_theta = static_cast<Real>(total > negligible ? transverse / total : 1);
    coef.minus_cos_theta = static_cast<Real>(total > negligible ? -r[0] / total : 0);
    coef.t_y = static_cast<Real>(transverse > negligible ? r[1] / transverse : 0);
    coef.t_z = static_cast<Real>(transverse > negligible ? r[2] / transverse : 1);
    return coef;
  }

  static YEECHO_INLINE Wave<Real, 2> wave(const Field& e, const Coefficients& coef) {
    const Real t = fmadd(coef.minus_cos_theta, e.across.inward, coef.sin_theta * e.along);
    const Real sideways = e.across.sideways;
    return {{fnmadd(coef.t_y, sideways, coef.t_z * t), fmadd(coef.t_z, sideways, coef.t_y * t)}};
  }

  /// The transpose of `wave`. An exact transpose conserves energy however the frame is rounded.
  static YEECHO_INLINE Field from_wave(const Wave<Real, 2>& wave, const Coefficients& coef) {
    const Real t = fmadd(coef.t_y, wave.part[1], coef.t_z * wave.part[0]);
    const Real sideways = fnmadd(coef.t_y, wave.part[0], coef.t_z * wave.part[1]);
    return {coef.sin_theta * t, {coef.minus_cos_theta * t, sideways}};
  }

  static YEECHO_INLINE Vector<Real> to_vector(const Field& f, const Coefficients& coef) {
    const Wave<Real, 2> transverse = wave(f, coef);
    return {coef.sin_theta * f.across.inward - coef.minus_cos_theta * f.along, transverse.part[1],
            transverse.part[0]};
  }

  static YEECHO_INLINE Field to_field(const Vector<Real>& f, const Coefficients& coef) {
    Field field = from_wave({{f.z, f.y}}, coef);
    field.along = field.along - coef.minus_cos_theta * f.x;
    field.across.inward = field.across.inward + coef.sin_theta * f.x;
    return field;
  }

  static YEECHO_INLINE Field next_velocity(const Field& v, const Field& e,
                                           const Coefficients& coef) {
    return {accelerate(v.along, e.along, coef), gyrate_velocity(v.across, e.across, coef)};
  }

  static YEECHO_INLINE Field next_field(const Field& e, const Field& v, const Coefficients& coef,
                                        const Wave<Real, 2>& wave_curl) {
    const Field curl = from_wave(wave_curl, coef);
    const Real inward_force = fnmadd(coef.big_w_over_s2, v.across.inward, curl.across.inward);
    return {fmadd(coef.s2_over_eps, fnmadd(coef.big_w_over_s2, v.along, curl.along), e.along),
            gyrate_field(e.across, v.across.sideways, curl.across.sideways, coef.s2_over_eps,
                         inward_force, coef)};
  }
};

}  // namespace yeecho::fdtd::scheme
