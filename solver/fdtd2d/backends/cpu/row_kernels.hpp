#pragma once
// The updates of some rows, as the CPU's backend calls them.

#include "solver/fdtd2d/scheme/layout.hpp"

namespace yeecho::fdtd2d {

/// The rows that are updated together, where there are so many.
inline constexpr int tile_rows = 4;
/// The X mode reads some fifty rows for a tile, so it takes them in pieces of at most this size.
inline constexpr int widest_piece_bytes = 4096;

/// Both arrays start on a cache line.
template <class Real>
struct RowWork {
  Layout layout;
  Weights<Real> weights;
  const Real* coefficients;
  Real* fields;
};

/// Some columns of a row. Both ends are multiples of `column_block`.
struct Columns {
  int first;
  int end;
};

/// Every fused multiply-add is written out, so all vector widths agree bit for bit.
template <class Real>
struct RowKernels {
  /// Replaces the earlier Ez by the next. The two take turns in the planes 0 and 1.
  void (*ez)(const RowWork<Real>& work, int row, int present_plane);
  void (*bz_and_current)(const RowWork<Real>& work, int row, Columns columns);
  void (*ex)(const RowWork<Real>& work, int row, Columns columns);
  void (*ey)(const RowWork<Real>& work, int row, Columns columns);
};

template <class Real>
struct Kernels {
  RowKernels<Real> one_row;
  RowKernels<Real> tile;
};

struct VectorKernels {
  Kernels<float> single_precision;
  Kernels<double> double_precision;
};

// Each is compiled for its own instructions, so call it only on a processor that has them.
VectorKernels portable_kernels();
VectorKernels avx2_kernels();
VectorKernels avx512_kernels();

}  // namespace yeecho::fdtd2d
