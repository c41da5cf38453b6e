#pragma once
// The updates of some rows, in vectors. scheme/frame.cpp has their equations. A `Path` gives the
// type `Vector`, its `fma`, and `shifted<n>(p)`, which is the vector at p + n for an aligned p.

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
    YEECHO_INLINE explicit Taps(const Real (&w)[reach], Real sign = 1)
        : at{all(sign * w[0]), all(sign * w[1]), all(sign * w[2]), all(sign * w[3])} {}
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

  /// The neighbours along x of `count` rows. Loads limit the speed, and these rows share most of
  /// theirs. `gap` is 1 for values on a row's own nodes, and 0 for those between the rows.
  template <int count, int gap>
  struct AlongX {
    static constexpr int size = count + 2 * reach - 1 + gap;
    Vector at[size];

    /// `below` is the nearest value below the first row.
    YEECHO_INLINE AlongX(const Real* below, std::ptrdiff_t stride) {
#pragma GCC unroll 16
      for (int k = 0; k < size; ++k) at[k] = load(below + (k + 1 - reach) * stride);
    }
    [[nodiscard]] YEECHO_INLINE Pairs of_row(int r) const {
      const Vector* up = at + r + reach + gap;
      return {{up[0], up[1], up[2], up[3]}, {at[r + 3], at[r + 2], at[r + 1], at[r]}};
    }
  };

  template <int count>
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
      const AlongX<count, 1> near(u + j - stride, stride);
      Vector in_x[count];
#pragma GCC unroll 4
      for (int r = 0; r < count; ++r)
        in_x[r] = near.of_row(r).template weighted<1>(
            second_x, load(centre + r * stride + j) * near.at[r + reach]);
#pragma GCC unroll 4
      for (int r = 0; r < count; ++r) {
        const std::ptrdiff_t at = r * stride + j;
        const Vector earlier = load(other + at);
        const Vector in_y =
            along_y<1, -1>(u + at).template weighted<1>(second_y, all(-2) * earlier);
        store(other + at, Path::fma(load(gain + at), in_x[r] + in_y, earlier));
      }
    }
  }

  /// The differences along x come first, since one loop would run out of registers.
  template <int count>
  static void bz_and_current(const RowWork<Real>& work, int row, Columns columns) {
    const Layout layout = work.layout;
    const std::ptrdiff_t stride = layout.stride();
    const std::ptrdiff_t plane = layout.plane();
    const std::ptrdiff_t vectors = (columns.end - columns.first) / width;
    struct FromEy {
      Vector bz;
      Vector mean;
    } from_ey[count][widest_piece_bytes / sizeof(Vector)];

    const Taps derivative_x(work.weights.x.derivative, -1);
    const Taps across_x(work.weights.x.mean);
    const Real* ey = work.fields + layout.at(row, field_ey) + columns.first;
    const Real* bz = work.fields + layout.at(row, field_bz) + columns.first;
    for (std::ptrdiff_t k = 0; k < vectors; ++k) {
      const AlongX<count, 0> near(ey + k * width, stride);
#pragma GCC unroll 4
      for (int r = 0; r < count; ++r)
        from_ey[r][k] = {
            near.of_row(r).template weighted<-1>(derivative_x, load(bz + r * stride + k * width)),
            near.of_row(r).template weighted<1>(across_x, Vector{})};
    }

    const Taps derivative_y(work.weights.y.derivative);
    const Taps across_y(work.weights.y.mean);
    for (int r = 0; r < count; ++r) {
      Real* fields = work.fields + layout.at(row + r) + columns.first;
      const Real* media = work.coefficients + layout.at(row + r) + columns.first;
      const Real* sides = work.coefficients + layout.column_damping(false) + columns.first;
      const Vector ends = all(work.coefficients[layout.row_damping(false) + row + r]);
      for (std::ptrdiff_t k = 0; k < vectors;
           ++k, fields += width, media += width, sides += width) {
        const Pairs ex = along_y<1, 0>(fields + field_ex * plane);
        const Vector next_bz = ex.template weighted<-1>(derivative_y, from_ey[r][k].bz);
        const Vector mean_x = ex.template weighted<1>(across_y, Vector{});
        const Vector jx = load(fields + field_jx * plane);
        const Vector jy = load(fields + field_jy * plane);
        const Vector density = load(media + x_density * plane);
        const Vector turn_re = load(media + x_turn_re * plane);
        const Vector turn_im = load(media + x_turn_im * plane);
        const Vector px = Path::fma(density, mean_x, jx + jx);
        const Vector py = Path::fma(density, from_ey[r][k].mean, jy + jy);
        const Vector damping = ends * load(sides);
        store(fields + field_bz * plane, damping * next_bz);
        store(fields + field_jx * plane,
              damping * Path::fma(turn_re, px, -Path::fma(turn_im, py, jx)));
        store(fields + field_jy * plane,
              damping * Path::fma(turn_re, py, Path::fma(turn_im, px, -jy)));
      }
    }
  }

  template <int count>
  static void ex(const RowWork<Real>& work, int first_row, Columns columns) {
    const Layout layout = work.layout;
    const Taps derivative(work.weights.y.derivative);
    const Taps mean(work.weights.y.mean);
    const Real* sides = work.coefficients + layout.column_damping(true);
    for (int row = first_row; row < first_row + count; ++row) {
      Real* field = work.fields + layout.at(row, field_ex);
      const Real* bz = work.fields + layout.at(row, field_bz);
      const Real* jx = work.fields + layout.at(row, field_jx);
      const Vector ends = all(work.coefficients[layout.row_damping(false) + row]);
      for (std::ptrdiff_t j = columns.first; j < columns.end; j += width) {
        const Vector gained =
            along_y<0, -1>(bz + j).template weighted<-1>(derivative, load(field + j));
        const Vector lost = along_y<0, -1>(jx + j).template weighted<1>(mean, Vector{});
        store(field + j, ends * load(sides + j) * (gained - lost));
      }
    }
  }

  template <int count>
  static void ey(const RowWork<Real>& work, int row, Columns columns) {
    const Layout layout = work.layout;
    const Taps derivative(work.weights.x.derivative, -1);
    const Taps mean(work.weights.x.mean, -1);
    const std::ptrdiff_t stride = layout.stride();
    Real* field = work.fields + layout.at(row, field_ey);
    const Real* bz = work.fields + layout.at(row - 1, field_bz);
    const Real* jy = work.fields + layout.at(row - 1, field_jy);
    const Real* sides = work.coefficients + layout.column_damping(false);
    const Real* ends = work.coefficients + layout.row_damping(true) + row;
    for (std::ptrdiff_t j = columns.first; j < columns.end; j += width) {
      Vector next[count];
      const AlongX<count, 0> current(jy + j, stride);
#pragma GCC unroll 4
      for (int r = 0; r < count; ++r)
        next[r] = current.of_row(r).template weighted<1>(mean, load(field + r * stride + j));
      const AlongX<count, 0> magnetic(bz + j, stride);
#pragma GCC unroll 4
      for (int r = 0; r < count; ++r)
        next[r] = magnetic.of_row(r).template weighted<-1>(derivative, next[r]);
      const Vector side = load(sides + j);
#pragma GCC unroll 4
      for (int r = 0; r < count; ++r) store(field + r * stride + j, all(ends[r]) * side * next[r]);
    }
  }

  template <int count>
  static constexpr RowKernels<Real> of_rows{ez<count>, bz_and_current<count>, ex<count>, ey<count>};

  static Kernels<Real> kernels() { return {of_rows<1>, of_rows<tile_rows>}; }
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
