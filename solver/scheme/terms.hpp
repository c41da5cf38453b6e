#pragma once

#ifdef __CUDACC__
#define YEECHO_INLINE __host__ __device__ __forceinline__
#else
#define YEECHO_INLINE __attribute__((always_inline)) inline
#endif

namespace yeecho {

/// What all cells of a grid share.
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
};

/// The coefficients of one node's update,
///     v' - v       = E + (R × - nu) (v' + v)/2
///     eps (E' - E) = S curl b - W v' + G × (E' + E)/2.
/// R and G are both along r, so they are kept as multiples of it.
struct Terms {
  double big_w;
  double r_factor;
  double eps;
  double g_factor;
};

/// A node is stable while S² is below eps - W/4. S² is set this far under that limit.
inline constexpr double stability_margin = 2e-6;

/// The textbook terms at order 2. Order 4 adds what cancels the grid's second-order error.
YEECHO_INLINE Terms accurate_terms(int order, double w, double r_squared) {
  if (order == 2) return {w, 1, 1, 0};
  constexpr double twelfth = 1.0 / 12;
  return {w * (1 + w * twelfth), 1 + (r_squared + w) * twelfth, 1 + 2 * w * twelfth, -w * twelfth};
}

/// At order 4, h/E in plasma is 1 + w/6 times its true value. The vacuum that the port faces gets
/// the same factor, or a jump in density at x = 0 would reflect wrongly by that much.
YEECHO_INLINE double vacuum_admittance(const Stencil& stencil, double w) {
  return accurate_terms(stencil.order, w, 0).eps;
}

/// The terms in use. Plasma so dense that no wave enters it does not set the time step, for that
/// would spoil the accuracy everywhere else; its eps is raised until it is stable.
YEECHO_INLINE Terms terms_of(const Stencil& stencil, const NodePlasma& plasma) {
  const double* r = plasma.r;
  Terms terms = accurate_terms(stencil.order, plasma.w, r[0] * r[0] + r[1] * r[1] + r[2] * r[2]);
  const double least_eps = (stencil.courant_squared + terms.big_w / 4) * (1 + stability_margin / 4);
  if (terms.eps < least_eps) terms.eps = least_eps;
  return terms;
}

}  // namespace yeecho
