#pragma once
// What the cell types share. `Real` is a number on a GPU, and a vector of them on a CPU.
//
// Cells see the magnetic field as h = (c By, -c Bz) / S. Both polarizations then obey
//     h' = h + E[i+1] - E[i]        eps (E' - E) = S² (h'[i] - h'[i-1]) - W v' + G × (E' + E)/2.
// Each fma is spelled out, so that every vector width and tile shape rounds alike.

#include <cmath>

#include "solver/scheme/terms.hpp"

namespace yeecho::scheme {

/// a b + c and c - a b, each rounded once. Vector types bring their own overloads.
YEECHO_INLINE double add_product(double a, double b, double c) { return ::fma(a, b, c); }
YEECHO_INLINE float add_product(float a, float b, float c) { return ::fmaf(a, b, c); }
YEECHO_INLINE double less_product(double a, double b, double c) { return ::fma(-a, b, c); }
YEECHO_INLINE float less_product(float a, float b, float c) { return ::fmaf(-a, b, c); }

/// A transverse field: its part along z and then, in a full cell, along y.
template <class Real, int polarizations>
struct Wave {
  Real part[polarizations];

  friend YEECHO_INLINE Wave operator+(Wave a, const Wave& b) {
    a.part[0] = a.part[0] + b.part[0];
    if constexpr (polarizations == 2) a.part[1] = a.part[1] + b.part[1];
    return a;
  }
  friend YEECHO_INLINE Wave operator-(Wave a, const Wave& b) {
    a.part[0] = a.part[0] - b.part[0];
    if constexpr (polarizations == 2) a.part[1] = a.part[1] - b.part[1];
    return a;
  }
  friend YEECHO_INLINE Wave operator*(const Real& factor, Wave a) {
    a.part[0] = factor * a.part[0];
    if constexpr (polarizations == 2) a.part[1] = factor * a.part[1];
    return a;
  }
};

/// Collisions cost coefficients and instructions, so a plasma without them has its own cells.
enum class Collisions { no, yes };

template <class Real, Collisions>
struct Friction {
  YEECHO_INLINE void set_friction(double /*nu*/) {}
};

template <class Real>
struct Friction<Real, Collisions::yes> {
  Real nu;
  Real mobility;  ///< 1 / (1 + nu/2)

  YEECHO_INLINE void set_friction(double nu_dt) {
    nu = static_cast<Real>(nu_dt);
    mobility = static_cast<Real>(1 / (1 + nu_dt / 2));
  }
};

/// E less the friction on electrons of velocity v.
template <class Real, Collisions collisions>
YEECHO_INLINE Real net_force(Real e, Real v, const Friction<Real, collisions>& friction) {
  if constexpr (collisions == Collisions::yes) e = less_product(friction.nu, v, e);
  return e;
}

/// Electrons along the static field, which they do not feel: v' - v = E - nu (v' + v)/2.
template <class Real, Collisions collisions>
YEECHO_INLINE Real accelerate(Real v, Real e, const Friction<Real, collisions>& friction) {
  if constexpr (collisions == Collisions::yes) {
    return add_product(friction.mobility, net_force(e, v, friction), v);
  } else {
    return v + e;
  }
}

/// A vector in the antenna's frame.
template <class Real>
struct Vector {
  Real x;
  Real y;
  Real z;
};

}  // namespace yeecho::scheme
