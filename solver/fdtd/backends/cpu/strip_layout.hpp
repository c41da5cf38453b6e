#pragma once

#include <vector>

#include "solver/fdtd/backends/cpu/strip.hpp"

namespace yeecho::fdtd::cpu {

/// Which nodes a strip holds, and which thread steps it.
struct StripLayout {
  StripRole role = StripRole::interior;
  int thread = 0;
  int lanes = 1;
  int begin = 0;  ///< The strip owns the nodes from `begin` up to `end`.
  int end = 0;
  int lane_nodes = 0;  ///< The length of a lane range.
  int first_row = 0;   ///< The first row after the halo.
  int rows = 0;

  /// The node in a row and lane. That node may belong to another strip, or lie beyond the grid.
  [[nodiscard]] int node(int row, int lane) const {
    return begin + lane * lane_nodes + row - first_row;
  }
};

/// How many of `threads` threads a problem can keep busy.
int useful_threads(const Problem& problem, int lanes, int threads);

/// Cuts a problem into strips, in order along x, that give each thread equal work.
std::vector<StripLayout> lay_out_strips(const Problem& problem, int lanes, int halo, int threads);

}  // namespace yeecho::fdtd::cpu
