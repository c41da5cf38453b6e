#pragma once
// How a batch is cut into tiles, the subdomains of the thread blocks. Nothing here needs a GPU.
//
// A tile has a halo of H nodes at each end, so it can take H steps (a round) between halo
// exchanges. The first warp of a problem's first tile steps the port. Warps that reach the absorber
// hold fewer nodes, so that they keep up with the interior warps.

#include <functional>
#include <optional>
#include <span>
#include <vector>

namespace yeecho::fdtd::cuda {

inline constexpr int warp_size = 32;
inline constexpr int most_warps = 8;
inline constexpr int most_halo = 128;

/// A thin thread holds at most this many nodes. A thick thread holds as many as fit its registers.
inline constexpr int most_thin_nodes = 3;

/// How many nodes a thread holds in its registers. Each such choice has its own kernel.
struct NodesPerThread {
  int interior = 0;
  int absorbing = 0;
};

struct TileShape {
  int kernel = 0;  ///< An index into the update's `nodes_per_thread`.
  int warps = 4;
  int halo = 32;         ///< H: even, and at most `most_halo`.
  bool resident = true;  ///< Tiles stay in registers; if false, each round is a launch.

  auto operator<=>(const TileShape&) const = default;
};

struct Tile {
  int problem;
  int first_node;  ///< Includes the halo. If it is 0, the first warp steps the port.
  int own_begin;
  int own_end;
  int interior_warps;  ///< These follow the port's warp; the rest are absorbing.
  bool has_next;
};

struct Extent {
  int cells;  ///< The nodes before the absorber.
  int nodes;  ///< All nodes.

  bool operator==(const Extent&) const = default;
};

/// What the cost model needs to know about a device and an update.
struct TileCosts {
  int multiprocessors = 0;
  std::vector<NodesPerThread> nodes_per_thread;
  double cycles_per_update = 0;  ///< For one warp, on one of a multiprocessor's four schedulers.
  double absorbing_factor = 1;   ///< The cost of an absorbing node relative to an interior one.
  std::function<int(const TileShape&)> blocks_per_multiprocessor;
  std::optional<TileShape> only_shape = {};  ///< For tests and for tuning.
};

/// One problem's tiles, in order along x. Empty if the halo is too wide for the shape.
std::vector<Tile> cut_into_tiles(int problem, Extent extent, const TileShape& shape,
                                 NodesPerThread per_thread);

/// A batch's tiles, grouped into kernel launches. Each launch holds whole problems.
struct Tiling {
  TileShape shape;
  std::vector<Tile> tiles;
  std::vector<int> launch_ends;
};

/// Empty if the shape does not suit one of the problems.
Tiling tile_batch(std::span<const Extent> extents, const TileShape& shape, const TileCosts& costs);

/// The shape that a model of the kernel expects to be fastest.
TileShape fastest_shape(std::span<const Extent> extents, const TileCosts& costs);

/// How many problems of this extent use the device best in one launch.
int best_batch_size(Extent extent, const TileCosts& costs);

/// The fraction of one launch that each problem takes, with the shape that suits them all best.
std::vector<double> launch_fractions(std::span<const Extent> extents, const TileCosts& costs);

}  // namespace yeecho::fdtd::cuda
