#pragma once

#include "solver/core/host_device.hpp"

namespace yeecho::fdtd {

/// The order and Courant number of the scheme, which all nodes of a grid share.
struct Stencil {
  int order = 4;
  double courant_squared = 1;  ///< S² = (c dt / dx)²
};

/// One node's plasma in the antenna's frame.
struct NodePlasma {
  double w = 0;        ///< (wp dt)²
  double r[3] = {};    ///< wc dt
  double nu = 0;       ///< Collision rate times dt.
  bool metal = false;  ///< The fields stay zero.

  /// A plasma that leaves a node leaves a static Ex there. Along an oblique field, that would speed
  /// up v without bound, until the plasma came back and gave it a current. So vacuum resets v.
  [[nodiscard]] YEECHO_INLINE double friction() const { return w > 0 ? nu : 2; }
};

/// The terms of one node's equations,
///     v' - v       = E + (R × - nu) (v' + v)/2
///     eps (E' - E) = S curl b - W v' + G × (E' + E)/2.
/// A prime marks the new value. R = `r_factor` r and G = `g_factor` r, with r = wc dt.
struct Terms {
  double big_w;
  double r_factor;
  double eps;
  double g_factor;
};

/// A node is stable while S² < eps - W/4. S² is set below that limit by this margin.
inline constexpr double stability_margin = 2e-6;

/// Order 2 has the textbook terms. Order 4 is Numerov's method, whose corrections cancel the
/// second-order error.
YEECHO_INLINE Terms accurate_terms(int order, double w, double r_squared) {
  if (order == 2) return {w, 1, 1, 0};
  constexpr double twelfth = 1.0 / 12;
  return {w * (1 + w * twelfth), 1 + (r_squared + w) * twelfth, 1 + 2 * w * twelfth, -w * twelfth};
}

/// The admittance h/E of the vacuum outside the port. At order 4, h/E in plasma is 1 + w/6 times
/// its true value. The vacuum needs the same factor, or a density jump at x = 0 would reflect
/// wrongly by that much.
YEECHO_INLINE double vacuum_admittance(const Stencil& stencil, double w) {
  return accurate_terms(stencil.order, w, 0).eps;
}

/// The terms that the backends use. Plasma too dense for any wave to enter does not set the time
/// step, because that would spoil the accuracy elsewhere. Its eps is raised until it is stable.
YEECHO_INLINE Terms terms_of(const Stencil& stencil, const NodePlasma& plasma) {
  const double* r = plasma.r;
  Terms terms = accurate_terms(stencil.order, plasma.w, r[0] * r[0] + r[1] * r[1] + r[2] * r[2]);
  const double least_eps = (stencil.courant_squared + terms.big_w / 4) * (1 + stability_margin / 4);
  if (terms.eps < least_eps) terms.eps = least_eps;
  return terms;
}

}  // namespace yeecho::fdtd
