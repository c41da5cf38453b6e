#pragma once
// The kernel of the frequency-domain solver, which the CPU and the GPU share. It carries the
// solutions that the far end allows back to the antenna. Each lane has its own wave and its own
// density, and no lane's result depends on the others.

#include "solver/frequency/kernel/models.hpp"

namespace yeecho::frequency {

/// `Plasma` gives the mesh and each lane's density on it:
///     int last();  MeshPoint point(int);  Real density(int);
/// If `is_traced()`, it is handed the outcome of each interval alone, by `keep(point, outcome)`.
template <class Equation, class Plasma>
class Integrator {
  using Real = typename Equation::Real;
  using Number = lanes::Complex<Real>;
  using Map = typename Equation::Map;
  using Medium = typename Equation::Medium;

  /// A wave that has decayed by exp(-this) on its way in adds nothing to the echo.
  static constexpr double opaque = 15;
  /// A coarse step is at most this fraction of the distance to a resonance.
  static constexpr double most_approach = 0.3;
  /// A shorter fraction of a step would not move a double on.
  static constexpr double shortest_substep = 1e-14;

 public:
  /// `fineness` is the length of the mesh's intervals, over that of the first mesh tried.
  YEECHO_INLINE Integrator(const Plasma& plasma, const PlaneWaveOf<Real>& wave, Stride stride,
                           double fineness)
      : plasma_(plasma),
        factors_(wave),
        ik_(times_i((1 / speed_of_light) * wave.omega)),
        stride_(static_cast<int>(stride)),
        per_limit_squared_(4 / (fineness * fineness * stride_ * stride_)),
        fields_{1.0 + map_of(wave.far_reflection), 1.0 - map_of(wave.far_reflection)},
        through_(1.0 + Map{}) {}

  YEECHO_INLINE OutcomeOf<Real> run() {
    int at = 0;
    const Real start = find_start(at);
    through_ = choose(start < Real(plasma_.last()), Map{}, through_);
    // Between two normalisations a solution grows by at most exp(2 most_phase).
    const int period = plasma_.is_traced() ? points_per_interval : 2 * points_per_interval;
    Medium far = Equation::medium(plasma_at(at), factors_);
    while (at > 0) {
      const auto begun = Real(at - 0.5) < start;
      far = cross(at, far, begun);
      at -= 2 * stride_;
      if (at % period != 0) continue;
      normalise(begun);
      if (!plasma_.is_traced()) continue;
      plasma_.keep(at, outcome());
      through_ = choose(begun, 1.0 + Map{}, Map{});
    }
    return outcome();
  }

 private:
  static YEECHO_INLINE Map map_of(const MatrixOf<Real>& matrix) {
    if constexpr (sizeof(Map) == sizeof matrix) {
      return matrix;
    } else {
      return matrix.zz;
    }
  }

  [[nodiscard]] YEECHO_INLINE OutcomeOf<Real> outcome() const {
    return {(-1.0 + fields_.e) + MatrixOf<Real>{}, through_ + MatrixOf<Real>{}};
  }

  [[nodiscard]] YEECHO_INLINE PlasmaAt<Real> plasma_at(int at) const {
    const MeshPoint point = plasma_.point(at);
    return {Real(point.wp_squared_per_density) * plasma_.density(at), Real(point.wc[0]),
            Real(point.wc[1]), Real(point.wc[2]), Real(point.nu)};
  }

  /// The point behind which the plasma is opaque to each lane, or else the last point. `deepest`
  /// becomes the largest of those.
  YEECHO_INLINE Real find_start(int& deepest) const {
    Real start(0);
    Real depth(0);
    Real before = Equation::least_decay(plasma_at(0), factors_);
    for (deepest = 0; deepest < plasma_.last() && any(depth < Real(opaque));) {
      const double length =
          plasma_.point(deepest + points_per_interval).x - plasma_.point(deepest).x;
      deepest += points_per_interval;
      start = choose(depth < Real(opaque), Real(deepest), start);
      const Real decay = Equation::least_decay(plasma_at(deepest), factors_);
      const Real least = smaller(before, decay);
      if (any(Real(0) < least))
        depth = depth + ik_.im * Real(length) * square_root(larger(least, Real(0)));
      before = decay;
    }
    return start;
  }

  /// Recombines the solutions so that each has a unit `a`. Otherwise a growing solution would swamp
  /// the other.
  template <class Mask>
  YEECHO_INLINE void normalise(const Mask& wanted) {
    const Map per_a = inverse(0.5 * (fields_.e + fields_.g));
    const Map e = fields_.e * per_a;
    fields_ = {choose(wanted, e, fields_.e), choose(wanted, 2.0 - e, fields_.g)};
    through_ = choose(wanted, through_ * per_a, through_);
  }

  /// The square of how many times too long a step over z is, for the wave or for a resonance. Along
  /// the step, the denominator changes as `slope` s + `bend` s².
  [[nodiscard]] YEECHO_INLINE Real excess(const Medium& from, const Number& z, const Number& slope,
                                          const Number& bend) const {
    Real largest = Real(1 / (Equation::most_phase * Equation::most_phase)) * norm(z) *
                   Equation::index_squared(from);
    if constexpr (Equation::has_resonance) {
      const Real change = norm(slope) + rough_size(from.denominator) * rough_size(bend);
      largest =
          larger(largest, change / (Real(most_approach * most_approach) * norm(from.denominator)));
    }
    return Real(per_limit_squared_) * largest;
  }

  /// Steps from the point `at` towards the antenna, and returns the medium at the step's end. A
  /// step of length zero changes no bit, which is how a lane waits.
  template <class Mask>
  YEECHO_INLINE Medium cross(int at, const Medium& far, const Mask& begun) {
    const int end = at - 2 * stride_;
    const Medium middle = Equation::medium(plasma_at(at - stride_), factors_);
    const Medium near = Equation::medium(plasma_at(end), factors_);
    const Number z = Real(plasma_.point(end).x - plasma_.point(at).x) * ik_;
    const Number bend = 2.0 * (far.denominator + near.denominator) - 4.0 * middle.denominator;
    const Number slope = near.denominator - far.denominator - bend;
    const auto too_long = both(begun, Real(1) < excess(far, z, slope, bend));
    const Real fraction = choose(begun, choose(too_long, Real(0), Real(1)), Real(0));
    if (any(Real(0) < fraction)) fields_ = Equation::step(fields_, far, middle, near, fraction * z);
    if (any(too_long)) {
      // A pole inside the step lies a little to one side of the real axis. Go round by the other.
      const Real side = middle.denominator.im * (near.denominator.re - far.denominator.re);
      const Real detour = choose(far.denominator.re * near.denominator.re < Real(0),
                                 choose(side < Real(0), Real(-1), Real(1)), Real(0));
      subdivide(at, far, z, slope, bend, detour, choose(too_long, Real(0), Real(1)));
    }
    return near;
  }

  /// Crosses a step in shorter ones, along s = u + i detour min(u, 1 - u), from each lane's `u`
  /// to 1. The plasma between the points, and off the real axis, is the parabola through them. The
  /// equations are analytic in x, so any path that keeps the poles on the same side gives the same
  /// fields, and one that stays clear of the pole needs few steps.
  YEECHO_INLINE void subdivide(int at, Medium from, const Number& z, const Number& slope,
                               const Number& bend, const Real& detour, Real u) {
    const PlasmaAt<Real> far = plasma_at(at);
    const PlasmaAt<Real> middle = plasma_at(at - stride_);
    const PlasmaAt<Real> near = plasma_at(at - 2 * stride_);
    const Real path_squared = Real(1) + detour * detour;
    Number s{u, Real(0)};
    while (any(u < Real(1))) {
      const auto moving = u < Real(1);
      const Real allowed =
          Real(1) / square_root(path_squared * excess(from, z, slope + 2.0 * (s * bend), bend));
      const Real corner = choose(u * path_squared < path_squared - Real(1), Real(0.5), Real(1));
      u = choose(moving, smaller(corner, u + larger(Real(shortest_substep), allowed)), u);
      const Number next{u, detour * smaller(u, Real(1) - u)};
      Medium media[2] = {from, from};
      YEECHO_KEEP_LOOP
      for (int half = 0; half < 2; ++half) {
        const Number place = half == 0 ? 0.5 * (s + next) : next;
        const Number bow = 2.0 * (place * (1.0 - place));
        const auto mix = [&](Real PlasmaAt<Real>::* part) {
          return far.*part + ((near.*part - far.*part) * place +
                              (middle.*part + middle.*part - far.*part - near.*part) * bow);
        };
        using P = PlasmaAt<Real>;
        media[half] = Equation::medium(PlasmaAt<Number>{mix(&P::wp_squared), mix(&P::wc_x),
                                                        mix(&P::wc_y), mix(&P::wc_z), mix(&P::nu)},
                                       factors_);
      }
      fields_ = Equation::step(fields_, from, media[0], media[1], (next - s) * z);
      normalise(moving);
      from = media[1];
      s = next;
    }
  }

  const Plasma& plasma_;
  WaveFactors<Real> factors_;
  Number ik_;
  int stride_;
  double per_limit_squared_;  ///< The limits on a step shrink with the mesh, so that all errors do.
  Fields<Map> fields_;
  Map through_;
};

}  // namespace yeecho::frequency
