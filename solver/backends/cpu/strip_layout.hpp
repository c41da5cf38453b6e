#pragma once

#include <cstddef>
#include <vector>

#include "solver/backends/cpu/strip.hpp"

namespace yeecho::cpu {

/// Which nodes a strip holds, and which thread steps it.
struct StripLayout {
  StripRole role = StripRole::plain;
  int member = 0;
  int lanes = 1;
  int begin = 0;  ///< It owns the nodes from `begin` up to `end`,
  int end = 0;
  int lane_nodes = 0;  ///< this many to a lane,
  int first_row = 0;   ///< from this row on.
  int rows = 0;

  /// The node in a row and lane. It may be another strip's, or lie beyond the grid.
  [[nodiscard]] int node(int row, int lane) const {
    return begin + lane * lane_nodes + row - first_row;
  }
};

/// How many of `threads` threads a problem can keep busy.
int useful_threads(const Problem& problem, int lanes, int threads);

/// Cuts a problem into strips, in order along x, that give each of `members` threads equal work.
std::vector<StripLayout> lay_out_strips(const Problem& problem, int lanes, int overlap,
                                        int members);

}  // namespace yeecho::cpu
