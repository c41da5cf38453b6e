#include "solver/fdtd2d/backends/cpu_rows.hpp"

namespace yeecho::fdtd2d {
namespace {

YEECHO_INLINE float fused(float a, float b, float c) { return __builtin_fmaf(a, b, c); }
YEECHO_INLINE double fused(double a, double b, double c) { return __builtin_fma(a, b, c); }

/// `sum` plus the weights times the pairs around a place. `above` is the nearest value above it,
/// and the next ones lie `step` apart. The sign makes it a mean or a derivative.
template <int sign, class Real>
YEECHO_INLINE Real staggered(const Real (&w)[reach], const Real* above, std::ptrdiff_t step,
                             Real sum) {
  sum = fused(w[3], above[3 * step] + sign * above[-4 * step], sum);
  sum = fused(w[2], above[2 * step] + sign * above[-3 * step], sum);
  sum = fused(w[1], above[step] + sign * above[-2 * step], sum);
  return fused(w[0], above[0] + sign * above[-step], sum);
}

template <class Real>
YEECHO_INLINE Real around(const Real* u, std::ptrdiff_t stride, int distance) {
  return (u[distance * stride] + u[-distance * stride]) + (u[distance] + u[-distance]);
}

template <class Real>
YEECHO_INLINE void ez_row(const RowWork<Real>& work, int row, int present_plane) {
  const Layout layout = work.layout;
  const Weights<Real> w = work.weights;
  const std::ptrdiff_t stride = layout.stride();
  const Real* u = work.fields + layout.at(row, present_plane);
  Real* other = work.fields + layout.at(row, 1 - present_plane);
  const Real* centre = work.coefficients + layout.at(row, o_centre);
  const Real* gain = work.coefficients + layout.at(row, o_gain);
#pragma omp simd
  for (std::ptrdiff_t j = 0; j < layout.columns; ++j) {
    Real sum = fused(centre[j], u[j], -2 * other[j]);
    sum = fused(w.derivative[0], around(u + j, stride, 1), sum);
    sum = fused(w.derivative[1], around(u + j, stride, 2), sum);
    sum = fused(w.derivative[2], around(u + j, stride, 3), sum);
    sum = fused(w.derivative[3], around(u + j, stride, 4), sum);
    other[j] = fused(gain[j], sum, other[j]);
  }
}

template <class Real>
YEECHO_INLINE void bz_and_current_row(const RowWork<Real>& work, int row) {
  const Layout layout = work.layout;
  const Weights<Real> w = work.weights;
  const std::ptrdiff_t stride = layout.stride();
  const Real* ex = work.fields + layout.at(row, field_ex) + 1;
  const Real* ey = work.fields + layout.at(row + 1, field_ey);
  Real* bz = work.fields + layout.at(row, field_bz);
  Real* jx = work.fields + layout.at(row, field_jx);
  Real* jy = work.fields + layout.at(row, field_jy);
  const Real* density = work.coefficients + layout.at(row, x_density);
  const Real* turn_re = work.coefficients + layout.at(row, x_turn_re);
  const Real* turn_im = work.coefficients + layout.at(row, x_turn_im);
  const Real* sides = work.coefficients + layout.column_damping(false);
  const Real ends = work.coefficients[layout.row_damping(false) + row];
#pragma omp simd
  for (std::ptrdiff_t j = 0; j < layout.columns; ++j) {
    const Real damping = ends * sides[j];
    const Real next_bz = staggered<-1>(w.derivative, ex + j, 1,
                                       -staggered<-1>(w.derivative, ey + j, stride, -bz[j]));
    const Real px = fused(density[j], staggered<1>(w.mean, ex + j, 1, Real{0}), 2 * jx[j]);
    const Real py = fused(density[j], staggered<1>(w.mean, ey + j, stride, Real{0}), 2 * jy[j]);
    const Real next_jx = fused(turn_re[j], px, -fused(turn_im[j], py, jx[j]));
    const Real next_jy = fused(turn_re[j], py, fused(turn_im[j], px, -jy[j]));
    bz[j] = damping * next_bz;
    jx[j] = damping * next_jx;
    jy[j] = damping * next_jy;
  }
}

template <class Real>
YEECHO_INLINE void ex_row(const RowWork<Real>& work, int row) {
  const Layout layout = work.layout;
  const Weights<Real> w = work.weights;
  Real* ex = work.fields + layout.at(row, field_ex);
  const Real* bz = work.fields + layout.at(row, field_bz);
  const Real* jx = work.fields + layout.at(row, field_jx);
  const Real* sides = work.coefficients + layout.column_damping(true);
  const Real ends = work.coefficients[layout.row_damping(false) + row];
#pragma omp simd
  for (std::ptrdiff_t j = 0; j < layout.columns; ++j)
    ex[j] = ends * sides[j] *
            staggered<-1>(w.derivative, bz + j, 1, -staggered<1>(w.mean, jx + j, 1, -ex[j]));
}

template <class Real>
YEECHO_INLINE void ey_row(const RowWork<Real>& work, int row) {
  const Layout layout = work.layout;
  const Weights<Real> w = work.weights;
  const std::ptrdiff_t stride = layout.stride();
  Real* ey = work.fields + layout.at(row, field_ey);
  const Real* bz = work.fields + layout.at(row, field_bz);
  const Real* jy = work.fields + layout.at(row, field_jy);
  const Real* sides = work.coefficients + layout.column_damping(false);
  const Real ends = -work.coefficients[layout.row_damping(true) + row];
#pragma omp simd
  for (std::ptrdiff_t j = 0; j < layout.columns; ++j)
    ey[j] =
        ends * sides[j] *
        staggered<-1>(w.derivative, bz + j, stride, staggered<1>(w.mean, jy + j, stride, -ey[j]));
}

// Each of these compiles a row's loop for its own instructions.
struct Portable {
  template <auto update, class... Arguments>
  static void run(Arguments... arguments) {
    update(arguments...);
  }
};
#ifdef __x86_64__
struct Avx2 {
  template <auto update, class... Arguments>
  [[gnu::target("avx2,fma")]] static void run(Arguments... arguments) {
    update(arguments...);
  }
};
struct Avx512 {
  template <auto update, class... Arguments>
  [[gnu::target("avx512f,fma")]] static void run(Arguments... arguments) {
    update(arguments...);
  }
};
#endif

template <class Path, class Real>
RowKernels<Real> kernels_on() {
  using Work = const RowWork<Real>&;
  return {Path::template run<ez_row<Real>, Work, int, int>,
          Path::template run<bz_and_current_row<Real>, Work, int>,
          Path::template run<ex_row<Real>, Work, int>, Path::template run<ey_row<Real>, Work, int>};
}

}  // namespace

template <class Real>
RowKernels<Real> row_kernels([[maybe_unused]] VectorPath path) {
#ifdef __x86_64__
  if (path == VectorPath::avx512) return kernels_on<Avx512, Real>();
  if (path == VectorPath::avx2) return kernels_on<Avx2, Real>();
#endif
  return kernels_on<Portable, Real>();
}

template RowKernels<float> row_kernels(VectorPath);
template RowKernels<double> row_kernels(VectorPath);

}  // namespace yeecho::fdtd2d
