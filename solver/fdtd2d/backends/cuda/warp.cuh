#pragma once
// What the kernels of both modes need.

#include <cuda_pipeline_primitives.h>

#include "solver/fdtd2d/backends/cuda/kernels.cuh"

// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares the index.
#define YEECHO_EACH(index, count) _Pragma("unroll") for (int index = 0; index < (count); ++index)

namespace yeecho::fdtd2d {

/// The values of one lane in one row.
template <class Real>
struct alignas(16) Quad {
  Real at[lane_columns];
};

__device__ __forceinline__ Quad<float> load(const float* from) {
  const float4 all = __ldg(reinterpret_cast<const float4*>(from));
  return {all.x, all.y, all.z, all.w};
}
__device__ __forceinline__ Quad<double> load(const double* from) {
  const double2 low = __ldg(reinterpret_cast<const double2*>(from));
  const double2 high = __ldg(reinterpret_cast<const double2*>(from) + 1);
  return {low.x, low.y, high.x, high.y};
}

/// Rows in shared memory, which take turns. Each lane has its own places, so it needs no barrier.
template <class Real, int rows>
struct Ring {
  Quad<Real> places[rows][warp_lanes];

  /// Any count of rows that is not negative names a place.
  __device__ __forceinline__ Quad<Real>& operator[](int row) {
    return places[static_cast<unsigned>(row) % rows][threadIdx.x];
  }

  /// Starts the copy of a row, which needs no registers while it is under way.
  __device__ __forceinline__ void fetch(int row, const Real* from) {
    constexpr int piece = 16 / sizeof(Real);
    YEECHO_EACH(k, lane_columns / piece)
    __pipeline_memcpy_async((*this)[row].at + k * piece, from + k * piece, 16);
  }
};

template <class Real>
__device__ __forceinline__ void store(Real* to, Quad<Real> values, Real sign = 1) {
  YEECHO_EACH(c, lane_columns) values.at[c] *= sign;
  __builtin_assume(__isGlobal(to));
  *reinterpret_cast<Quad<Real>*>(to) = values;
}

/// A lane's values, with those of the lanes on both sides.
template <class Real>
struct Wide {
  Real values[3 * lane_columns];

  __device__ __forceinline__ explicit Wide(const Quad<Real>& own) {
    YEECHO_EACH(c, lane_columns) {
      values[c] = __shfl_up_sync(~0U, own.at[c], 1);
      values[lane_columns + c] = own.at[c];
      values[2 * lane_columns + c] = __shfl_down_sync(~0U, own.at[c], 1);
    }
  }
  __device__ __forceinline__ Real operator[](int column) const {
    return values[lane_columns + column];
  }
};

/// A lane's part of a pass, in a block of one warp. Each pointer is to its first column, and has
/// been checked against its array.
template <class Real>
struct Lane {
  const Layout& layout;
  int first_row, end_row;  ///< Those that it writes, if it `writes`.
  bool writes;
  const Real* coefficients;
  const Real* fields;
  Real* next_fields;
  const Beat<Real>* beats;
  Real* heard;
  bool starts_round;

  __device__ __forceinline__ Lane(const PassArguments<Real>& a, int steps, int rim, int planes)
      : layout(a.layout) {
    const FrameOnDevice<Real>& frame = a.frames[blockIdx.y];
    const int strips = Strips{rim}.count(layout.columns);
    const int warp = static_cast<int>(blockIdx.x);
    const int lane = static_cast<int>(threadIdx.x);
    first_row = warp / strips * a.chunk_rows;
    end_row = min(first_row + a.chunk_rows, layout.rows);
    const int strip = warp % strips;
    const int wanted = strip * Strips{rim}.spacing() + (lane - Strips::outer_rim) * lane_columns;
    const bool is_inside = wanted >= 0 && wanted < layout.columns;
    writes = is_inside && (lane >= rim || strip == 0) &&
             (lane < warp_lanes - rim || strip == strips - 1);
    const int column = is_inside ? wanted : -lane_columns;  // That is among the zeros before a row.

    const std::size_t size = planes * layout.plane();
    coefficients = frame.coefficients.range(0, layout.coefficients()) + column;
    fields = frame.fields.range(a.copy * size, size) + column;
    next_fields = frame.fields.range((1 - a.copy) * size, size) + column;
    beats = a.beats.range(std::size_t{blockIdx.y} * a.steps + a.first_step, steps);
    const std::size_t round_size = 2 * layout.columns;  // NOLINT(*-implicit-widening-*): it fits.
    const std::size_t round = (std::size_t{blockIdx.y} * a.steps + a.first_step) / a.round_steps;
    heard = a.heard.range(round * round_size, round_size) + column;
    starts_round = a.first_step % a.round_steps == 0;
  }

  [[nodiscard]] __device__ __forceinline__ bool owns(int row) const {
    return writes && row >= first_row && row < end_row;
  }

  /// For a row that has a source.
  __device__ __forceinline__ void launch(Quad<Real>& field, int row, int part, Real drive_re,
                                         Real drive_im) const {
    const Quad<Real> re = load(coefficients + layout.source(part, row));
    const Quad<Real> im = load(coefficients + layout.source(part + 1, row));
    YEECHO_EACH(c, lane_columns)
    field.at[c] = fma(re.at[c], drive_re, fma(-im.at[c], drive_im, field.at[c]));
  }

  __device__ __forceinline__ void listen(const Quad<Real>& field, int row, int step) const {
    if (row != layout.listening_row || !owns(row)) return;
    YEECHO_EACH(part, 2) {
      Real* sums = heard + part * layout.columns;
      Quad<Real> sum =
          starts_round && step == 0 ? Quad<Real>{} : *reinterpret_cast<Quad<Real>*>(sums);
      const Real weight = part == 0 ? beats[step].listen_re : beats[step].listen_im;
      YEECHO_EACH(c, lane_columns) sum.at[c] = fma(weight, field.at[c], sum.at[c]);
      store(sums, sum);
    }
  }

  /// Also stores the row's image behind the wall, which lies on a row or half a cell before it.
  __device__ __forceinline__ void keep(const Quad<Real>& field, int row, int plane,
                                       bool wall_on_row, Real sign) const {
    store(next_fields + layout.at(row, plane), field);
    if (row >= layout.rows - mirrored_rows)
      store(next_fields + layout.at(2 * layout.rows - row - (wall_on_row ? 0 : 1), plane), field,
            sign);
  }
};

}  // namespace yeecho::fdtd2d
