#pragma once
// Where the numbers of one frame lie in memory. The CPU's loops and the GPU's kernels share this.

#include <cstddef>

#include "solver/core/host_device.hpp"

namespace yeecho::fdtd2d {

/// The neighbours on each side that a derivative takes.
inline constexpr int reach = 4;
/// The source lies on the rows within reach of the launch line.
inline constexpr int source_rows = 2 * reach;
/// A row is a whole number of the widest vectors, and has as many zeros before it.
inline constexpr int column_block = 16;
/// Every grid ends on a wall. These rows behind it hold the mirror image of those before it.
inline constexpr int mirrored_rows = 16;
/// A GPU takes several steps in one pass, and so reads this many rows before and after the grid.
inline constexpr int padding_rows = 32;

/// The fields of the X mode, and the coefficients that each cell has in each mode.
enum XField : int { field_ex, field_ey, field_bz, field_jx, field_jy, x_fields };
enum OMedium : int { o_centre, o_gain, o_media };
enum XMedium : int { x_density, x_turn_re, x_turn_im, x_media };

/// A row has one x. Each field is a plane of rows, with zeros around it.
struct Layout {
  int rows;
  int columns;
  int first_source_row;
  int listening_row;
  int media;  ///< The planes of coefficients.

  [[nodiscard]] YEECHO_INLINE std::ptrdiff_t stride() const { return columns + column_block; }
  [[nodiscard]] YEECHO_INLINE std::ptrdiff_t padded_rows() const { return rows + 2 * padding_rows; }
  /// It is an odd number of blocks, so that the planes do not all take the same places in a cache.
  [[nodiscard]] YEECHO_INLINE std::ptrdiff_t plane() const {
    return padded_rows() * stride() | column_block;
  }
  /// Of column 0 of a row.
  [[nodiscard]] YEECHO_INLINE std::ptrdiff_t at(int row, int of_plane = 0) const {
    return of_plane * plane() + (row + padding_rows) * stride() + column_block;
  }

  // These follow the planes of coefficients.
  /// The source's parts are the real and imaginary one of Ez or Bz, and then those of Ey.
  [[nodiscard]] YEECHO_INLINE std::ptrdiff_t source(int part, int row) const {
    return media * plane() + (part * source_rows + row - first_source_row) * stride() +
           column_block;
  }
  /// The X mode's damping is a product of two factors, in the middle of a cell or on its edge.
  [[nodiscard]] YEECHO_INLINE std::ptrdiff_t column_damping(bool on_edge) const {
    return source(4, first_source_row + (on_edge ? 1 : 0));
  }
  [[nodiscard]] YEECHO_INLINE std::ptrdiff_t row_damping(bool on_edge) const {
    return source(4, first_source_row + 2) + (on_edge ? padded_rows() : 0) + padding_rows;
  }
  [[nodiscard]] YEECHO_INLINE std::ptrdiff_t coefficients() const {
    return row_damping(true) + padded_rows();
  }

  [[nodiscard]] YEECHO_INLINE bool has_source(int row) const {
    return static_cast<unsigned>(row - first_source_row) < source_rows;
  }
};

/// The weights of the neighbours at each distance, times the powers of dt that a step needs.
template <class Real>
struct AxisWeights {
  Real derivative[reach];  ///< The second one in O mode, and the staggered first one in X mode.
  Real mean[reach];
};
template <class Real>
struct Weights {
  AxisWeights<Real> x;
  AxisWeights<Real> y;
};

/// The complex factors of one time step: on the source, and on the field of the listening row.
template <class Real>
struct Beat {
  Real drive_re, drive_im;
  Real late_re, late_im;  ///< The drive half a step later, for Ey.
  Real listen_re, listen_im;
};

}  // namespace yeecho::fdtd2d
