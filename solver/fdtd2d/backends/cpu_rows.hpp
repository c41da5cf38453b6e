#pragma once
// The updates of one row, in the CPU's vector instructions. scheme/frame.cpp has their equations.

#include "solver/core/hardware.hpp"
#include "solver/fdtd2d/scheme/layout.hpp"

namespace yeecho::fdtd2d {

template <class Real>
struct RowWork {
  Layout layout;
  Weights<Real> weights;
  const Real* coefficients;
  Real* fields;
};

/// Every fused multiply-add is written out, so all vector widths agree bit for bit.
template <class Real>
struct RowKernels {
  /// Replaces the earlier Ez by the next. The two take turns in the planes 0 and 1.
  void (*ez)(const RowWork<Real>& work, int row, int present_plane);
  void (*bz_and_current)(const RowWork<Real>& work, int row);
  void (*ex)(const RowWork<Real>& work, int row);
  void (*ey)(const RowWork<Real>& work, int row);
};

template <class Real>
RowKernels<Real> row_kernels(VectorPath path);

}  // namespace yeecho::fdtd2d
