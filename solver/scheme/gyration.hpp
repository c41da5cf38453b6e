#pragma once
// The update in the plane across the static field, which X cells and full cells share.
//
// Every rotation is applied as a change added to the old value. A rounded rotation matrix would
// scale the energy a little at each step, which ruins a long run in single precision.

#include "solver/scheme/wave.hpp"

namespace yeecho::scheme {

/// A vector across the static field, which turns `inward` into `sideways`. `sideways` is also
/// across the line of sight.
template <class Real>
struct Across {
  Real inward;
  Real sideways;
};

template <class Real, Collisions collisions>
struct GyrationMedium : Friction<Real, collisions> {
  Real rotation;     ///< R
  Real response_re;  ///< 1 / (1 + nu/2 - i R/2)
  Real response_im;
  Real shear;     ///< G / (2 eps)
  Real drive;     ///< W / S²
  Real twist;     ///< G / (2 S²)
  Real coupling;  ///< S² / eps / (1 + shear²)

  /// `r` is wc dt about the axis inward × sideways.
  YEECHO_INLINE void set(const Stencil& stencil, const Terms& terms, double r, double nu_dt) {
    const double big_r = r * terms.r_factor;
    const double half_g = r * terms.g_factor / 2;
    const double slowing = 1 + nu_dt / 2;
    const double norm = 1 / (slowing * slowing + big_r * big_r / 4);
    const double s2 = stencil.courant_squared;
    this->set_friction(nu_dt);
    rotation = static_cast<Real>(big_r);
    response_re = static_cast<Real>(slowing * norm);
    response_im = static_cast<Real>(big_r / 2 * norm);
    shear = static_cast<Real>(half_g / terms.eps);
    drive = static_cast<Real>(terms.big_w / s2);
    twist = static_cast<Real>(half_g / s2);
    coupling = static_cast<Real>(s2 * terms.eps / (terms.eps * terms.eps + half_g * half_g));
  }
};

/// As complex numbers, inward + i sideways: v' = v + (E + (i R - nu) v) / (1 + nu/2 - i R/2).
template <class Real, Collisions collisions>
YEECHO_INLINE Across<Real> gyrate_velocity(const Across<Real>& v, const Across<Real>& e,
                                           const GyrationMedium<Real, collisions>& m) {
  const Real re = less_product(m.rotation, v.sideways, net_force(e.inward, v.inward, m));
  const Real im = add_product(m.rotation, v.inward, net_force(e.sideways, v.sideways, m));
  return {add_product(m.response_re, re, less_product(m.response_im, im, v.inward)),
          add_product(m.response_re, im, add_product(m.response_im, re, v.sideways))};
}

/// eps (E' - E) = S² curl - W v' + i G (E' + E)/2, solved as three shears.
/// `gain` × `force` is the inward part of (S² curl - W v') / eps.
template <class Real, Collisions collisions>
YEECHO_INLINE Across<Real> gyrate_field(const Across<Real>& e, Real sideways_v, Real sideways_curl,
                                        Real gain, Real force,
                                        const GyrationMedium<Real, collisions>& m) {
  const Real sheared = less_product(m.shear, e.sideways, e.inward);
  const Real pushed = add_product(gain, force, sheared);
  const Real change =
      add_product(m.twist, sheared + pushed, less_product(m.drive, sideways_v, sideways_curl));
  const Real sideways = add_product(m.coupling, change, e.sideways);
  return {less_product(m.shear, sideways, pushed), sideways};
}

}  // namespace yeecho::scheme
