#pragma once
// One warp takes a strip of columns down a chunk of rows, and takes several steps on the way, each
// a few rows behind the one before. So a pass reads and writes the fields once for all of its
// steps. A warp works alone: it computes again the rim that it shares with its neighbours, and
// writes to a second copy of the fields.

#include "solver/fdtd2d/scheme/layout.hpp"
#include "solver/gpu/device_array.cuh"

namespace yeecho::fdtd2d {

inline constexpr int warp_lanes = 32;
/// The columns of one lane. A stencil then reaches only the lanes next to it.
inline constexpr int lane_columns = reach;

/// The columns of each warp. Its `rim` lanes on each side only serve the others. At the grid's
/// edges fewer are enough, since all beyond is zero.
struct Strips {
  /// One would do, but two keep a warp's stores on whole sectors of the cache.
  static constexpr int outer_rim = 2;

  int rim;

  [[nodiscard]] YEECHO_INLINE int spacing() const { return (warp_lanes - 2 * rim) * lane_columns; }
  [[nodiscard]] YEECHO_INLINE int count(int columns) const {
    const int inner = columns - 2 * (rim - outer_rim) * lane_columns;
    return inner > 0 ? (inner + spacing() - 1) / spacing() : 1;
  }
};

template <class Real>
struct FrameOnDevice {
  Weights<Real> weights;
  gpu::DeviceSpan<const Real> coefficients;
  gpu::DeviceSpan<Real> fields;  ///< Two copies of all planes.
};

/// The frames of a pass lie on one grid, so that its sizes need no registers.
template <class Real>
struct PassArguments {
  Layout layout;
  gpu::DeviceSpan<const FrameOnDevice<Real>> frames;
  gpu::DeviceSpan<const Beat<Real>> beats;  ///< [frame][step]
  gpu::DeviceSpan<Real> heard;              ///< [frame][round][real, imaginary][column]
  int steps;                                ///< Of each frame in `beats`.
  int round_steps;
  int first_step;  ///< Of this pass.
  int copy;        ///< That of the fields which it reads.
  int chunk_rows;
};

template <class Real>
struct PassKernel {
  void (*entry)(PassArguments<Real>);
  int steps;
  Strips strips;
  int planes;
};

template <class Real>
PassKernel<Real> o_mode_kernel();
template <class Real>
PassKernel<Real> x_mode_kernel();

}  // namespace yeecho::fdtd2d
