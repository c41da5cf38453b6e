#include "solver/fdtd/backends/cuda/tiling.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace yeecho::fdtd::cuda {
namespace {

constexpr double never = std::numeric_limits<double>::infinity();

int resident_tiles(const TileShape& shape, const TileCosts& costs) {
  return costs.multiprocessors * costs.blocks_per_multiprocessor(shape);
}

/// The clock cycles of one time step of `tiles` tiles, which exchange halos unless each is a whole
/// problem. The constants were fitted on an H100.
double step_cycles(int tiles, bool exchanges, const TileShape& shape, const TileCosts& costs) {
  constexpr double barrier = 110;    // Passing E through shared memory, and draining the pipeline.
  constexpr double exchange = 1600;  // The halo exchange through global memory.
  constexpr double reload = 1200;    // Loading and storing one node of each thread in a warp.
  constexpr double sharing = 1.15;   // Tiles that share a multiprocessor delay their neighbours.
  const int blocks = (tiles + costs.multiprocessors - 1) / costs.multiprocessors;
  const int warps_per_scheduler = (blocks * shape.warps + 3) / 4;
  const NodesPerThread per_thread = costs.nodes_per_thread[shape.kernel];
  const double updates =
      std::max<double>(per_thread.interior, per_thread.absorbing * costs.absorbing_factor);
  const double step = warps_per_scheduler * updates * costs.cycles_per_update + barrier;
  if (!shape.resident)
    return step + warps_per_scheduler * per_thread.interior * reload / shape.halo;
  return exchanges ? (step + exchange / shape.halo) * (blocks > 1 ? sharing : 1) : step;
}

std::vector<TileShape> candidate_shapes(const TileCosts& costs, bool resident) {
  std::vector<TileShape> shapes;
  if (const auto& only = costs.only_shape)
    return only->resident == resident ? std::vector{*only} : shapes;
  for (int kernel = 0; kernel < std::ssize(costs.nodes_per_thread); ++kernel) {
    for (const int warps : {4, 8}) {
      for (int halo = 16; halo <= most_halo; halo += halo < 64 ? 4 : 8) {
        shapes.push_back({kernel, warps, halo, resident});
      }
    }
  }
  return shapes;
}

/// Calls `take` with each tile of a problem. Returns false, perhaps after some, if the shape does
/// not suit it.
template <class Take>
bool for_each_tile(int problem, Extent extent, const TileShape& shape, NodesPerThread per_thread,
                   const Take& take) {
  const int interior_end =
      extent.nodes > extent.cells ? extent.cells : std::numeric_limits<int>::max();
  if (shape.halo % 2 != 0 || shape.halo > std::min(most_halo, shape.warps * warp_size))
    return false;
  for (int own_begin = 0; own_begin < extent.nodes;) {
    const int port = own_begin == 0 ? 1 : 0;
    const int first = port ? 0 : own_begin - shape.halo;
    const int warps = shape.warps - port;
    const int interior =
        std::clamp((interior_end - first - port) / (warp_size * per_thread.interior), 0, warps);
    const int end =
        first + port +
        warp_size * (interior * per_thread.interior + (warps - interior) * per_thread.absorbing);
    const bool has_next = end < extent.nodes;
    const int own_end = has_next ? end - shape.halo : end;
    // A tile's halo must come from the adjacent tile alone, and never include the port.
    if (own_end - own_begin < shape.halo + port) return false;
    take(Tile{problem, first, own_begin, own_end, interior, has_next});
    own_begin = own_end;
  }
  return true;
}

/// 0 if the shape does not suit the problem.
int count_tiles(Extent extent, const TileShape& shape, const TileCosts& costs) {
  int count = 0;
  const bool suits = for_each_tile(0, extent, shape, costs.nodes_per_thread[shape.kernel],
                                   [&](const Tile&) { ++count; });
  return suits ? count : 0;
}

/// The most tiles of one launch.
int launch_room(const TileShape& shape, const TileCosts& costs) {
  const int at_once = resident_tiles(shape, costs);
  return shape.resident || at_once == 0 ? at_once : std::numeric_limits<int>::max();
}

/// For the launches of tile_batch(). It only counts, since it runs whenever a case of a batch ends.
double batch_cycles(std::span<const Extent> extents, const TileShape& shape,
                    const TileCosts& costs) {
  const int room = launch_room(shape, costs);
  double cycles = 0;
  int in_launch = 0;
  int tiles = 0;
  bool exchanges = false;
  for (std::size_t k = 0; k < extents.size(); ++k) {
    if (k == 0 || extents[k] != extents[k - 1]) tiles = count_tiles(extents[k], shape, costs);
    if (tiles == 0 || tiles > room) return never;
    exchanges |= tiles > 1;
    if (tiles > room - in_launch)
      cycles += step_cycles(std::exchange(in_launch, 0), exchanges, shape, costs);
    in_launch += tiles;
  }
  return cycles + step_cycles(in_launch, exchanges, shape, costs);
}

/// No more than batch_cycles(), for so many problems with so many nodes in all. It takes every tile
/// to be full.
double fewest_cycles(double problems, double nodes, const TileShape& shape,
                     const TileCosts& costs) {
  const double room = launch_room(shape, costs);
  const int held = shape.warps * warp_size * costs.nodes_per_thread[shape.kernel].interior;
  if (room == 0 || held <= 2 * shape.halo) return 0;
  const double tiles =
      std::max(problems, (nodes - 2 * shape.halo * problems) / (held - 2 * shape.halo));
  const double launches = std::floor(tiles / room);
  const bool exchanges = tiles > problems;
  return launches > 0 ? launches * step_cycles(static_cast<int>(room), exchanges, shape, costs)
                      : step_cycles(static_cast<int>(tiles), exchanges, shape, costs);
}

}  // namespace

std::vector<Tile> cut_into_tiles(int problem, Extent extent, const TileShape& shape,
                                 NodesPerThread per_thread) {
  std::vector<Tile> tiles;
  if (!for_each_tile(problem, extent, shape, per_thread,
                     [&](const Tile& tile) { tiles.push_back(tile); }))
    return {};
  return tiles;
}

Tiling tile_batch(std::span<const Extent> extents, const TileShape& shape, const TileCosts& costs) {
  const std::ptrdiff_t room = launch_room(shape, costs);
  Tiling tiling{shape, {}, {}};
  std::ptrdiff_t launch_begin = 0;
  for (int problem = 0; problem < std::ssize(extents); ++problem) {
    const auto tiles =
        cut_into_tiles(problem, extents[problem], shape, costs.nodes_per_thread.at(shape.kernel));
    if (tiles.empty() || std::ssize(tiles) > room) return {};
    if (std::ssize(tiling.tiles) + std::ssize(tiles) - launch_begin > room) {
      launch_begin = std::ssize(tiling.tiles);
      tiling.launch_ends.push_back(static_cast<int>(launch_begin));
    }
    tiling.tiles.insert(tiling.tiles.end(), tiles.begin(), tiles.end());
  }
  tiling.launch_ends.push_back(static_cast<int>(tiling.tiles.size()));
  return tiling;
}

TileShape fastest_shape(std::span<const Extent> extents, const TileCosts& costs) {
  double nodes = 0;
  for (const Extent& extent : extents) nodes += extent.nodes;
  TileShape best = costs.only_shape.value_or(TileShape());
  double fewest = never;
  for (const bool resident : {true, false}) {
    // The device may wait for this search, so it tries the most promising shapes first.
    std::vector<std::pair<double, TileShape>> bounds;
    for (const TileShape& shape : candidate_shapes(costs, resident))
      bounds.emplace_back(fewest_cycles(static_cast<double>(extents.size()), nodes, shape, costs),
                          shape);
    std::ranges::sort(bounds);
    for (const auto& [bound, shape] : bounds) {
      if (bound >= fewest) break;
      const double cycles = batch_cycles(extents, shape, costs);
      if (cycles < fewest) {
        fewest = cycles;
        best = shape;
      }
    }
    if (fewest < never) break;
  }
  return best;
}

int best_batch_size(Extent extent, const TileCosts& costs) {
  int best = 1;
  double fewest_each = never;
  for (const TileShape& shape : candidate_shapes(costs, true)) {
    const int tiles = count_tiles(extent, shape, costs);
    const int count = tiles == 0 ? 0 : resident_tiles(shape, costs) / tiles;
    if (count == 0) continue;
    const double each = step_cycles(count * tiles, tiles > 1, shape, costs) / count;
    if (each < fewest_each) {
      fewest_each = each;
      best = count;
    }
  }
  return best;
}

std::vector<double> launch_fractions(std::span<const Extent> extents, const TileCosts& costs) {
  std::vector<double> best(extents.size(), 1);
  if (std::ranges::count(extents, extents.front()) == std::ssize(extents)) {
    std::ranges::fill(best, 1.0 / best_batch_size(extents.front(), costs));
    return best;
  }
  double fewest = never;
  std::vector<double> fractions(extents.size());
  for (const TileShape& shape : candidate_shapes(costs, true)) {
    const int room = resident_tiles(shape, costs);
    double cycles = room == 0 ? never : 0;
    for (std::size_t k = 0; k < extents.size() && cycles < fewest; ++k) {
      const int tiles = count_tiles(extents[k], shape, costs);
      fractions[k] = static_cast<double>(tiles) / room;
      cycles += tiles == 0 || tiles > room
                    ? never
                    : fractions[k] * step_cycles(room, tiles > 1, shape, costs);
    }
    if (cycles >= fewest) continue;
    fewest = cycles;
    best = fractions;
  }
  return best;
}

}  // namespace yeecho::fdtd::cuda
