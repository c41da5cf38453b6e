#pragma once
// How a batch is cut into tiles, one for each block of threads. Nothing here needs a GPU.
//
// A tile overlaps its neighbours by H nodes, so it can take H steps alone. Its warps have roles:
// the first warp of a problem's first tile is the port, and warps that reach the absorber hold
// fewer nodes, so that they keep the pace of the plain ones.

#include <functional>
#include <span>
#include <vector>

namespace yeecho::cuda {

inline constexpr int warp_size = 32;
inline constexpr int most_warps = 8;
inline constexpr int most_overlap = 128;

/// The nodes that a thread holds in its registers. There is a kernel for each such choice.
struct ThreadLoad {
  int plain = 0;
  int absorbing = 0;
};

struct TileShape {
  int kernel = 0;  ///< An index into the cell type's thread loads.
  int warps = 4;
  int overlap = 32;      ///< H: even, and at most `most_overlap`.
  bool resident = true;  ///< Otherwise the kernel is launched again every H steps.
};

struct Tile {
  int problem;
  int first_node;  ///< The first that it holds. At 0, its first warp is the port.
  int own_begin;
  int own_end;
  int plain_warps;  ///< After the port's; the rest are absorbing.
  bool has_next;
};

struct Extent {
  int cells;  ///< The nodes before the absorber,
  int nodes;  ///< and with it.
};

/// What the choice of a shape needs to know about a device and a cell type.
struct TileCosts {
  int multiprocessors = 0;
  std::vector<ThreadLoad> loads;
  double cycles_per_update = 0;  ///< For one warp, on one of a multiprocessor's four schedulers.
  double absorbing_factor = 1;   ///< An absorbing node's update over a plain one's.
  std::function<int(const TileShape&)> blocks_per_multiprocessor;
};

/// One problem's tiles, in order along x. Empty if the overlap is too wide for the shape.
std::vector<Tile> cut_into_tiles(int problem, Extent extent, const TileShape& shape,
                                 ThreadLoad load);

/// A batch's tiles in waves: each wave is one launch, and holds whole problems.
struct Tiling {
  TileShape shape;
  std::vector<Tile> tiles;
  std::vector<int> wave_ends;
};

/// Empty if the shape does not suit one of the problems.
Tiling tile_batch(std::span<const Extent> extents, const TileShape& shape, const TileCosts& costs);

/// The shape that a model of the kernel expects to be fastest.
TileShape fastest_shape(std::span<const Extent> extents, const TileCosts& costs);

/// How many problems of this extent make one wave that uses the device best.
int best_batch_size(Extent extent, const TileCosts& costs);

}  // namespace yeecho::cuda
