#pragma once
// The wave equation in a cold plasma, and one step along x of it. The time factor is exp(-i w t).
//
// With X = wp²/w², Y = wc/w and U = 1 + i nu/w, the dielectric tensor is
//     eps = 1 - X (U - i Y ×)^-1.
// Ex has no derivative along x, and is eliminated. That divides by eps_xx, whose numerator is
//     D = (U - X) (U² - Yx²) - U (Yy² + Yz²).
// A zero of D is a resonance.

#include "solver/frequency/kernel/wave.hpp"

namespace yeecho::frequency {

using lanes::any;
using lanes::both;
using lanes::choose;
using lanes::larger;
using lanes::smaller;
using lanes::square_root;

/// The plasma at one place, in rad/s. `Value` is complex where that place lies off the real axis.
template <class Value>
struct PlasmaAt {
  Value wp_squared;
  Value wc_x, wc_y, wc_z;
  Value nu;
};

/// Without collisions a resonance is a pole on the real axis. A trace of them moves it to the
/// causal side. It takes 1e-12 of the amplitude for each radian of the path.
inline constexpr double least_collisions = 1e-12;

/// What the models use of a wave.
template <class Real>
struct WaveFactors {
  lanes::Complex<Real> per_omega;
  lanes::Complex<Real> per_omega_squared;
  Real nz;
  Real ny;

  YEECHO_INLINE explicit WaveFactors(const PlaneWaveOf<Real>& wave)
      : per_omega(inverse(wave.omega)),
        per_omega_squared(per_omega * per_omega),
        nz(wave.nz),
        ny(wave.ny) {}

  template <class Value>
  [[nodiscard]] YEECHO_INLINE lanes::Complex<Real> x(const PlasmaAt<Value>& plasma) const {
    return plasma.wp_squared * per_omega_squared;
  }

  template <class Value>
  [[nodiscard]] YEECHO_INLINE lanes::Complex<Real> u(const PlasmaAt<Value>& plasma) const {
    return lanes::Complex<Real>{Real(1), Real(least_collisions)} + times_i(plasma.nu * per_omega);
  }
};

template <class Mask, class Real>
YEECHO_INLINE MatrixOf<Real> choose(const Mask& mask, const MatrixOf<Real>& a,
                                    const MatrixOf<Real>& b) {
  return {choose(mask, a.zz, b.zz), choose(mask, a.zy, b.zy), choose(mask, a.yz, b.yz),
          choose(mask, a.yy, b.yy)};
}

/// About the size of its largest eigenvalue, or somewhat more.
template <class Real>
YEECHO_INLINE Real rough_size(const MatrixOf<Real>& a) {
  return larger(rough_size(a.zz), rough_size(a.yy)) + larger(rough_size(a.zy), rough_size(a.yz));
}

/// The two solutions, or the one, that the far end allows: a column for each.
template <class Map>
struct Fields {
  Map e;
  Map g;
};

/// At normal incidence, the series of a step end before this power of its phase. They are then
/// right to 1e-13 in a fine solution.
inline constexpr int series_terms = 18;

YEECHO_INLINE constexpr double inverse_factorial(int n) {
  double product = 1;
  for (int k = 2; k <= n; ++k) product *= k;
  return 1 / product;
}

/// The sum over n of w^n / (2 n + first)!, as `constant` + `linear` w. A 2 × 2 matrix obeys
/// w² = trace w - determinant (Cayley and Hamilton).
template <int power, class Number>
YEECHO_INLINE void even_series(const Number& trace, const Number& minus_determinant,
                               Number& constant, Number& linear) {
  constexpr double coefficient = inverse_factorial(power);
  if constexpr (power + 4 >= series_terms) {
    constexpr double last = inverse_factorial(power + 2);
    constant = coefficient + Number{};
    linear = last + Number{};
  } else {
    even_series<power + 2>(trace, minus_determinant, constant, linear);
    const Number next = fmadd(linear, trace, constant);
    constant = coefficient + linear * minus_determinant;
    linear = next;
  }
}

template <int power, class Number>
YEECHO_INLINE Number even_series(const Number& w) {
  constexpr double coefficient = inverse_factorial(power);
  if constexpr (power + 2 >= series_terms) {
    return coefficient + Number{};
  } else {
    return coefficient + w * even_series<power + 2>(w);
  }
}

/// The solution of e' = g, g' = eps e over a distance z, for a constant eps.
template <class Real>
YEECHO_INLINE Fields<lanes::Complex<Real>> propagate(const Fields<lanes::Complex<Real>>& f,
                                                     const lanes::Complex<Real>& eps,
                                                     const lanes::Complex<Real>& z) {
  const auto w = z * z * eps;
  const auto cosh = even_series<0>(w);
  const auto sinh = z * even_series<1>(w);
  return {fmadd(cosh, f.e, sinh * f.g), fmadd(cosh, f.g, sinh * eps * f.e)};
}

template <class Real>
YEECHO_INLINE Fields<MatrixOf<Real>> propagate(const Fields<MatrixOf<Real>>& f,
                                               const MatrixOf<Real>& eps,
                                               const lanes::Complex<Real>& z) {
  using Number = lanes::Complex<Real>;
  const Number z2 = z * z;
  const Number trace = z2 * (eps.zz + eps.yy);
  const Number minus_det = -(z2 * determinant(eps));
  Number a{}, b{}, c{}, d{};
  even_series<0>(trace, z2 * minus_det, a, b);
  even_series<1>(trace, z2 * minus_det, c, d);
  const Number zd = z * d;
  const auto cosh = a + (b * z2) * eps;
  const auto sinh = z * c + (zd * z2) * eps;
  const auto eps_sinh = zd * minus_det + fmadd(zd, trace, z * c) * eps;
  return {fmadd(cosh, f.e, sinh * f.g), fmadd(cosh, f.g, eps_sinh * f.e)};
}

/// At normal incidence, e' = i k g and g' = i k eps e, with the transverse permittivity eps.
template <class Lanes, class Permittivity>
struct NormalIncidence {
  using Real = Lanes;
  using Number = lanes::Complex<Real>;
  using Map = Permittivity;
  /// No step's phase passes this many radians in a coarse solution, or half as many in a fine one.
  /// At pi, the errors of successive steps would reflect in phase.
  static constexpr double most_phase = 2.8;

  struct Medium {
    Map eps;
    Number denominator;
  };

  /// About the largest |N²|.
  static YEECHO_INLINE Real index_squared(const Medium& medium) { return rough_size(medium.eps); }

  /// A fourth-order Magnus step over z = i k dx. The change of eps enters as a shear before and
  /// after the step through the mean eps, which conserves the power exactly.
  static YEECHO_INLINE Fields<Map> step(Fields<Map> f, const Medium& from, const Medium& middle,
                                        const Medium& to, const Number& z) {
    const Map shear = ((1.0 / 12) * z) * (to.eps - from.eps);
    f.g = f.g - shear * f.e;
    f = propagate(f, (1.0 / 6) * (from.eps + to.eps) + (4.0 / 6) * middle.eps, z);
    f.g = fmadd(shear, f.e, f.g);
    return f;
  }
};

/// E along the static field, or no field: eps = 1 - X/U.
template <class Real>
struct OMode : NormalIncidence<Real, lanes::Complex<Real>> {
  static constexpr bool has_resonance = false;

  template <class Value>
  static YEECHO_INLINE typename OMode::Medium medium(const PlasmaAt<Value>& p,
                                                     const WaveFactors<Real>& wave) {
    return {1.0 - wave.x(p) * inverse(wave.u(p)), {Real(1), Real(0)}};
  }

  /// At most the -N² of the mode that decays most slowly. It is not positive if a mode propagates.
  static YEECHO_INLINE Real least_decay(const PlasmaAt<Real>& p, const WaveFactors<Real>& wave) {
    return -medium(p, wave).eps.re;
  }
};

/// E across a static field along y: eps = 1 - X (U - X) / (U (U - X) - Y²).
template <class Real>
struct XMode : NormalIncidence<Real, lanes::Complex<Real>> {
  static constexpr bool has_resonance = true;

  template <class Value>
  static YEECHO_INLINE typename XMode::Medium medium(const PlasmaAt<Value>& p,
                                                     const WaveFactors<Real>& wave) {
    const auto x = wave.x(p);
    const auto u = wave.u(p);
    const auto denominator = (u - x) * u - (p.wc_y * p.wc_y) * wave.per_omega_squared;
    return {1.0 - x * (u - x) * inverse(denominator), denominator};
  }

  static YEECHO_INLINE Real least_decay(const PlasmaAt<Real>& p, const WaveFactors<Real>& wave) {
    return -medium(p, wave).eps.re;
  }
};

/// Any static field.
template <class Real>
struct BothModes : NormalIncidence<Real, MatrixOf<Real>> {
  static constexpr bool has_resonance = true;

  template <class Value>
  static YEECHO_INLINE typename BothModes::Medium medium(const PlasmaAt<Value>& p,
                                                         const WaveFactors<Real>& wave) {
    const auto& scale = wave.per_omega_squared;
    const auto x = wave.x(p);
    const auto u = wave.u(p);
    const auto a = u - x;
    const auto yy = (p.wc_y * p.wc_y) * scale;
    const auto zz = (p.wc_z * p.wc_z) * scale;
    const auto yz = (p.wc_y * p.wc_z) * scale;
    const auto denominator = a * (u * u - (p.wc_x * p.wc_x) * scale) - u * (yy + zz);
    const auto faraday = times_i(a * (p.wc_x * wave.per_omega));
    const MatrixOf<Real> cofactors{a * u - zz, faraday - yz, -(faraday + yz), a * u - yy};
    return {1.0 + (-x * inverse(denominator)) * cofactors, denominator};
  }

  /// Half the harmonic mean of the two -N², if both are positive.
  static YEECHO_INLINE Real least_decay(const PlasmaAt<Real>& p, const WaveFactors<Real>& wave) {
    const MatrixOf<Real> eps = medium(p, wave).eps;
    const Real trace = (eps.zz + eps.yy).re;
    return choose(trace < Real(0), -determinant(eps).re / trace, Real(0));
  }
};

/// A plane wave with the transverse index t = (Nz, Ny), in any static field. With s = (Ny, -Nz),
///     Ex = -(t·g + eps_xt·e) / eps_xx
///     e' = i k (g + t Ex)
///     g' = i k (eps_tt e + eps_tx Ex - s (s·e)).
template <class Lanes>
struct Tilted {
  using Real = Lanes;
  using Number = lanes::Complex<Real>;
  using Map = MatrixOf<Real>;
  static constexpr bool has_resonance = true;

  /// Each term of this model's series is dear, so its steps are shorter. It is right to 1e-11.
  static constexpr double most_phase = 2;
  static constexpr int terms = 14;

  /// A linear map of (e, g).
  struct Blocks {
    Map ee, eg, ge, gg;

    [[nodiscard]] YEECHO_INLINE Fields<Map> operator*(const Fields<Map>& f) const {
      return {fmadd(ee, f.e, eg * f.g), fmadd(ge, f.e, gg * f.g)};
    }
  };

  struct Medium {
    Blocks slope;  ///< (e', g') over i k.
    Number denominator;
  };

  template <class Value>
  static YEECHO_INLINE Medium medium(const PlasmaAt<Value>& p, const WaveFactors<Real>& wave) {
    const auto [eps, denominator] = BothModes<Real>::medium(p, wave);
    const Number u = wave.u(p);
    const Number yx = p.wc_x * wave.per_omega;
    const Number yy = p.wc_y * wave.per_omega;
    const Number yz = p.wc_z * wave.per_omega;
    const Number per_denominator = inverse(denominator);
    const Number per_xx = u * (u * u - yx * yx - yy * yy - yz * yz) * per_denominator;
    // eps_xt and eps_tx, each over eps_xx.
    const Number scale = wave.x(p) * per_denominator;
    const Number from_z = scale * (yx * yz - times_i(u * yy));
    const Number from_y = scale * (yx * yy + times_i(u * yz));
    const Number to_z = scale * (yx * yz + times_i(u * yy));
    const Number to_y = scale * (yx * yy - times_i(u * yz));
    const Real& nz = wave.nz;
    const Real& ny = wave.ny;
    const Number none{};
    return {
        {{-(nz * from_z), -(nz * from_y), -(ny * from_z), -(ny * from_y)},
         1.0 - Map{(nz * nz) * per_xx, (nz * ny) * per_xx, (nz * ny) * per_xx, (ny * ny) * per_xx},
         eps - Map{ny * ny + none, -(nz * ny) + none, -(nz * ny) + none, nz * nz + none},
         {-(nz * to_z), -(ny * to_z), -(nz * to_y), -(ny * to_y)}},
        denominator};
  }

  static YEECHO_INLINE Real index_squared(const Medium& medium) {
    const Blocks& a = medium.slope;
    const Real diagonal = larger(rough_size(a.ee), rough_size(a.gg));
    return rough_size(a.eg) * rough_size(a.ge) + diagonal * diagonal;
  }

  /// Above the cyclotron frequency, no wave in any direction has an N² above 1 - X/2.
  static YEECHO_INLINE Real least_decay(const PlasmaAt<Real>& p, const WaveFactors<Real>& wave) {
    const Real y_squared =
        (p.wc_x * p.wc_x + p.wc_y * p.wc_y + p.wc_z * p.wc_z) * wave.per_omega_squared.re;
    return choose(y_squared < Real(1), Real(0.5) * wave.x(p).re - Real(1), Real(0));
  }

  /// A fourth-order Magnus step over z = i k dx: exp(z mean - z²/12 [mean, change]).
  static YEECHO_INLINE Fields<Map> step(const Fields<Map>& f, const Medium& from,
                                        const Medium& middle, const Medium& to, const Number& z) {
    Blocks mean{};
    Blocks change{};
    const Number sixth = (1.0 / 6) * z;
    const auto mix = [&](Map Blocks::* block) {
      mean.*block = sixth * (from.slope.*block + to.slope.*block + 4.0 * (middle.slope.*block));
      change.*block = (0.5 * sixth) * (to.slope.*block - from.slope.*block);
    };
    mix(&Blocks::ee);
    mix(&Blocks::eg);
    mix(&Blocks::ge);
    mix(&Blocks::gg);
    // The exponent, one column of blocks at a time.
    Fields<Map> columns[2] = {{mean.ee, mean.ge}, {mean.eg, mean.gg}};
    const Fields<Map> changes[2] = {{change.ee, change.ge}, {change.eg, change.gg}};
    YEECHO_KEEP_LOOP
    for (int k = 0; k < 2; ++k) {
      const Fields<Map> plus = change * columns[k];
      const Fields<Map> minus = mean * changes[k];
      columns[k] = {columns[k].e + (plus.e - minus.e), columns[k].g + (plus.g - minus.g)};
    }
    const Blocks exponent{columns[0].e, columns[1].e, columns[0].g, columns[1].g};
    Fields<Map> sum = f;
    YEECHO_KEEP_LOOP
    for (int n = terms - 1; n > 0; --n) {
      sum = exponent * sum;
      sum = {f.e + (1.0 / n) * sum.e, f.g + (1.0 / n) * sum.g};
    }
    return sum;
  }
};

/// Calls `use` with an instance of the model's type.
template <class Real, class Use>
auto with_model(Model model, const Use& use) {
  if (model == Model::o_mode) return use(OMode<Real>{});
  if (model == Model::x_mode) return use(XMode<Real>{});
  if (model == Model::both_modes) return use(BothModes<Real>{});
  return use(Tilted<Real>{});
}

}  // namespace yeecho::frequency
