#pragma once
// A strip is a piece of the grid, laid out for one thread to step for a round without the others.
//
// Each lane of a vector holds its own stretch of consecutive nodes, so neighbours are in the next
// row and nothing ever moves between lanes. A stretch overlaps the ones beside it by a round's
// steps; each step spoils one more row at either end, and after the round the overlap is refilled.

#include <cstddef>

#include "solver/backends/cells.hpp"

namespace yeecho::cpu {

enum class StripRole {
  port,  ///< One lane, which starts at node 0 and has no overlap there. It may reach the absorber.
  plain,
  absorbing
};

template <class Cell, bool absorbing>
struct Row {
  scheme::Site<Cell> site;
  typename Cell::Medium medium;
  [[no_unique_address]] scheme::Damping<typename Cell::Real, absorbing> damping;
};

/// Spare rows before each strip, which a pass of several steps runs over.
inline constexpr int lead_rows = 4;

/// One round of one strip.
struct Round {
  StripRole role;
  void* rows;
  int row_count;
  int steps;
  // For the port's strip:
  Stencil stencil;
  double port_plasma;
  const double* launched;
  double* ez;
  double* ey;
};

/// What a vector path offers for one cell type.
struct Sweeper {
  int lanes;
  void (*sweep)(const Round&);
};

// Each is compiled for its own instructions, so call it only on a processor that has them.
Sweeper portable_sweeper(CellKind kind, Precision precision);
Sweeper avx2_sweeper(CellKind kind, Precision precision);
Sweeper avx512_sweeper(CellKind kind, Precision precision);

}  // namespace yeecho::cpu
