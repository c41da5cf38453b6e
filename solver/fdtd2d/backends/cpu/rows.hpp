#pragma once
// The updates of one row, in vectors. scheme/frame.cpp has their equations. A `Path` gives the type
// `Vector`, its `fma`, and `shifted<n>(p)`, which is the vector at p + n for an aligned p.

#include "solver/fdtd2d/backends/cpu/row_kernels.hpp"

namespace yeecho::fdtd2d {

template <class Path, class Real>
struct Rows {
  using Vector = typename Path::Vector;
  static constexpr std::ptrdiff_t width = sizeof(Vector) / sizeof(Real);

  static YEECHO_INLINE Vector load(const Real* from) { return Path::template shifted<0>(from); }
  static YEECHO_INLINE void store(Real* to, Vector values) {
    __builtin_memcpy(to, &values, sizeof values);
  }
  static YEECHO_INLINE Vector all(Real value) { return value - Vector{}; }

  struct Taps {
    Vector at[reach];
    YEECHO_INLINE explicit Taps(const Real (&w)[reach])
        : at{all(w[0]), all(w[1]), all(w[2]), all(w[3])} {}
  };

  /// The values on both sides of a place, from the nearest.
  struct Pairs {
    Vector above[reach];
    Vector below[reach];

    /// `sum` plus the weights times the pairs' sums, or their differences.
    template <int sign>
    [[nodiscard]] YEECHO_INLINE Vector weighted(const Taps& w, Vector sum) const {
#pragma GCC unroll 4
      for (int m = reach - 1; m >= 0; --m)
        sum = Path::fma(w.at[m], sign > 0 ? above[m] + below[m] : above[m] - below[m], sum);
      return sum;
    }
  };

  /// The nearest values lie `up` and `down` columns away.
  template <int up, int down>
  static YEECHO_INLINE Pairs along_y(const Real* p) {
    return {{Path::template shifted<up>(p), Path::template shifted<up + 1>(p),
             Path::template shifted<up + 2>(p), Path::template shifted<up + 3>(p)},
            {Path::template shifted<down>(p), Path::template shifted<down - 1>(p),
             Path::template shifted<down - 2>(p), Path::template shifted<down - 3>(p)}};
  }
  static YEECHO_INLINE Pairs along_x(const Real* up, const Real* down, std::ptrdiff_t stride) {
    return {{load(up), load(up + stride), load(up + 2 * stride), load(up + 3 * stride)},
            {load(down), load(down - stride), load(down - 2 * stride), load(down - 3 * stride)}};
  }

  static void ez(const RowWork<Real>& work, int row, int present_plane) {
    const Layout layout = work.layout;
    const Taps second_x(work.weights.x.derivative);
    const Taps second_y(work.weights.y.derivative);
    const std::ptrdiff_t stride = layout.stride();
    const Real* u = work.fields + layout.at(row, present_plane);
    Real* other = work.fields + layout.at(row, 1 - present_plane);
    const Real* centre = work.coefficients + layout.at(row, o_centre);
    const Real* gain = work.coefficients + layout.at(row, o_gain);
    for (std::ptrdiff_t j = 0; j < layout.columns; j += width) {
      const Vector earlier = load(other + j);
      const Vector in_x = along_x(u + j + stride, u + j - stride, stride)
                              .template weighted<1>(second_x, load(centre + j) * load(u + j));
      const Vector in_y = along_y<1, -1>(u + j).template weighted<1>(second_y, all(-2) * earlier);
      store(other + j, Path::fma(load(gain + j), in_x + in_y, earlier));
    }
  }

  static void bz_and_current(const RowWork<Real>& work, int row, Columns columns) {
    const Layout layout = work.layout;
    const Taps derivative_x(work.weights.x.derivative);
    const Taps derivative_y(work.weights.y.derivative);
    const Taps across_x(work.weights.x.mean);
    const Taps across_y(work.weights.y.mean);
    const std::ptrdiff_t stride = layout.stride();
    const std::ptrdiff_t plane = layout.plane();
    Real* fields = work.fields + layout.at(row) + columns.first;
    const Real* media = work.coefficients + layout.at(row) + columns.first;
    const Real* sides = work.coefficients + layout.column_damping(false) + columns.first;
    const Vector ends = all(work.coefficients[layout.row_damping(false) + row]);
    for (const Real* end = fields + (columns.end - columns.first); fields < end;
         fields += width, media += width, sides += width) {
      const Pairs ex = along_y<1, 0>(fields + field_ex * plane);
      const Vector gained = ex.template weighted<-1>(derivative_y, load(fields + field_bz * plane));
      const Vector mean_x = ex.template weighted<1>(across_y, Vector{});
      const Pairs ey =
          along_x(fields + field_ey * plane + stride, fields + field_ey * plane, stride);
      const Vector lost = ey.template weighted<-1>(derivative_x, Vector{});
      const Vector mean_y = ey.template weighted<1>(across_x, Vector{});
      const Vector jx = load(fields + field_jx * plane);
      const Vector jy = load(fields + field_jy * plane);
      const Vector density = load(media + x_density * plane);
      const Vector turn_re = load(media + x_turn_re * plane);
      const Vector turn_im = load(media + x_turn_im * plane);
      const Vector px = Path::fma(density, mean_x, jx + jx);
      const Vector py = Path::fma(density, mean_y, jy + jy);
      const Vector damping = ends * load(sides);
      store(fields + field_bz * plane, damping * (gained - lost));
      store(fields + field_jx * plane,
            damping * Path::fma(turn_re, px, -Path::fma(turn_im, py, jx)));
      store(fields + field_jy * plane,
            damping * Path::fma(turn_re, py, Path::fma(turn_im, px, -jy)));
    }
  }

  static void ex(const RowWork<Real>& work, int row, Columns columns) {
    const Layout layout = work.layout;
    const Taps derivative(work.weights.y.derivative);
    const Taps mean(work.weights.y.mean);
    Real* field = work.fields + layout.at(row, field_ex);
    const Real* bz = work.fields + layout.at(row, field_bz);
    const Real* jx = work.fields + layout.at(row, field_jx);
    const Real* sides = work.coefficients + layout.column_damping(true);
    const Vector ends = all(work.coefficients[layout.row_damping(false) + row]);
    for (std::ptrdiff_t j = columns.first; j < columns.end; j += width) {
      const Vector gained =
          along_y<0, -1>(bz + j).template weighted<-1>(derivative, load(field + j));
      const Vector lost = along_y<0, -1>(jx + j).template weighted<1>(mean, Vector{});
      store(field + j, ends * load(sides + j) * (gained - lost));
    }
  }

  static void ey(const RowWork<Real>& work, int row, Columns columns) {
    const Layout layout = work.layout;
    const Taps derivative(work.weights.x.derivative);
    const Taps mean(work.weights.x.mean);
    const std::ptrdiff_t stride = layout.stride();
    Real* field = work.fields + layout.at(row, field_ey);
    const Real* bz = work.fields + layout.at(row, field_bz);
    const Real* jy = work.fields + layout.at(row, field_jy);
    const Real* sides = work.coefficients + layout.column_damping(false);
    const Vector ends = all(work.coefficients[layout.row_damping(true) + row]);
    for (std::ptrdiff_t j = columns.first; j < columns.end; j += width) {
      const Vector lost =
          along_x(bz + j, bz + j - stride, stride)
              .template weighted<-1>(
                  derivative,
                  along_x(jy + j, jy + j - stride, stride).template weighted<1>(mean, Vector{}));
      store(field + j, ends * load(sides + j) * (load(field + j) - lost));
    }
  }

  static RowKernels<Real> kernels() { return {ez, bz_and_current, ex, ey}; }
};

/// For the paths on which a load need not be aligned to be quick.
template <class VectorType>
struct UnalignedLoads {
  template <int shift, class Real>
  static YEECHO_INLINE VectorType shifted(const Real* from) {
    VectorType values;
    __builtin_memcpy(&values, from + shift, sizeof values);
    return values;
  }
};

}  // namespace yeecho::fdtd2d
