#pragma once

#include "solver/scheme/gyration.hpp"

namespace yeecho::scheme {

/// Any static field. E and v stay in its frame, where they are an O part along it and an X part
/// across it; only the curl and the transverse E cross frames. 35 instructions an update.
///
/// With t the direction of the transverse static field, and theta the field's angle from x:
///     along = cos(theta) x + sin(theta) t,  inward = sin(theta) x - cos(theta) t,  sideways = t ×
///     x.
template <class Number, Collisions collisions>
struct FullCell {
  using Real = Number;
  template <class Other>
  using With = FullCell<Other, collisions>;
  static constexpr int polarizations = 2;
  static constexpr int instructions = 35;

  struct Field {
    Real along;
    Across<Real> across;
    friend YEECHO_INLINE Field operator*(const Real& factor, Field f) {
      return {factor * f.along, {factor * f.across.inward, factor * f.across.sideways}};
    }
  };

  struct Medium : GyrationMedium<Real, collisions> {
    Real gain;  ///< S² / eps
    Real sin_theta;
    Real minus_cos_theta;
    Real t_y;
    Real t_z;
  };

  static YEECHO_INLINE Medium medium(const Stencil& stencil, const NodePlasma& plasma) {
    const Terms terms = terms_of(stencil, plasma);
    const double* r = plasma.r;
    const double transverse_squared = r[1] * r[1] + r[2] * r[2];
    const double transverse = ::sqrt(transverse_squared);
    const double total = ::sqrt(transverse_squared + r[0] * r[0]);
    constexpr double nil = 1e-100;  // Below this the squares lose digits, and any frame will do.
    Medium medium{};
    medium.set(stencil, terms, total, plasma.nu);
    medium.gain = static_cast<Real>(stencil.courant_squared / terms.eps);
    medium.sin_theta = static_cast<Real>(total > nil ? transverse / total : 1);
    medium.minus_cos_theta = static_cast<Real>(total > nil ? -r[0] / total : 0);
    medium.t_y = static_cast<Real>(transverse > nil ? r[1] / transverse : 0);
    medium.t_z = static_cast<Real>(transverse > nil ? r[2] / transverse : 1);
    return medium;
  }

  static YEECHO_INLINE Wave<Real, 2> wave(const Field& e, const Medium& m) {
    const Real t = add_product(m.minus_cos_theta, e.across.inward, m.sin_theta * e.along);
    const Real sideways = e.across.sideways;
    return {{less_product(m.t_y, sideways, m.t_z * t), add_product(m.t_z, sideways, m.t_y * t)}};
  }

  /// The transpose of `wave`, which keeps the update free of gain and loss however it is rounded.
  static YEECHO_INLINE Field from_wave(const Wave<Real, 2>& wave, const Medium& m) {
    const Real t = add_product(m.t_y, wave.part[1], m.t_z * wave.part[0]);
    const Real sideways = less_product(m.t_y, wave.part[0], m.t_z * wave.part[1]);
    return {m.sin_theta * t, {m.minus_cos_theta * t, sideways}};
  }

  static YEECHO_INLINE Vector<Real> to_vector(const Field& f, const Medium& m) {
    const Wave<Real, 2> transverse = wave(f, m);
    return {m.sin_theta * f.across.inward - m.minus_cos_theta * f.along, transverse.part[1],
            transverse.part[0]};
  }

  static YEECHO_INLINE Field to_field(const Vector<Real>& f, const Medium& m) {
    Field field = from_wave({{f.z, f.y}}, m);
    field.along -= m.minus_cos_theta * f.x;
    field.across.inward += m.sin_theta * f.x;
    return field;
  }

  static YEECHO_INLINE Field next_velocity(const Field& v, const Field& e, const Medium& m) {
    return {accelerate(v.along, e.along, m), gyrate_velocity(v.across, e.across, m)};
  }

  static YEECHO_INLINE Field next_field(const Field& e, const Field& v, const Medium& m,
                                        const Wave<Real, 2>& wave_curl) {
    const Field curl = from_wave(wave_curl, m);
    const Real inward_force = less_product(m.drive, v.across.inward, curl.across.inward);
    return {
        add_product(m.gain, less_product(m.drive, v.along, curl.along), e.along),
        gyrate_field(e.across, v.across.sideways, curl.across.sideways, m.gain, inward_force, m)};
  }
};

}  // namespace yeecho::scheme
