#include "solver/fdtd/backends/cuda/tiling.hpp"

#include <algorithm>
#include <limits>

namespace yeecho::fdtd::cuda {
namespace {

constexpr double never = std::numeric_limits<double>::infinity();

int resident_tiles(const TileShape& shape, const TileCosts& costs) {
  return costs.multiprocessors * costs.blocks_per_multiprocessor(shape);
}

/// The clock cycles of one time step of `tiles` tiles. The constants were fitted on an H100.
double step_cycles(int tiles, const TileShape& shape, const TileCosts& costs) {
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
  return (step + exchange / shape.halo) * (blocks > 1 ? sharing : 1);
}

std::vector<TileShape> candidate_shapes(const TileCosts& costs, bool resident) {
  std::vector<TileShape> shapes;
  for (int kernel = 0; kernel < std::ssize(costs.nodes_per_thread); ++kernel) {
    for (const int warps : {4, 8}) {
      for (int halo = 16; halo <= most_halo; halo += halo < 64 ? 4 : 8) {
        shapes.push_back({kernel, warps, halo, resident});
      }
    }
  }
  return shapes;
}

double batch_cycles(std::span<const Extent> extents, const TileShape& shape,
                    const TileCosts& costs) {
  const Tiling tiling = tile_batch(extents, shape, costs);
  double cycles = tiling.tiles.empty() ? never : 0;
  int begin = 0;
  for (const int end : tiling.launch_ends) {
    cycles += step_cycles(end - begin, shape, costs);
    begin = end;
  }
  return cycles;
}

}  // namespace

std::vector<Tile> cut_into_tiles(int problem, Extent extent, const TileShape& shape,
                                 NodesPerThread per_thread) {
  const int interior_end =
      extent.nodes > extent.cells ? extent.cells : std::numeric_limits<int>::max();
  if (shape.halo % 2 != 0 || shape.halo > std::min(most_halo, shape.warps * warp_size)) return {};
  std::vector<Tile> tiles;
  for (int own_begin = 0; own_begin < extent.nodes; own_begin = tiles.back().own_end) {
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
    if (own_end - own_begin < shape.halo + port) return {};
    tiles.push_back({problem, first, own_begin, own_end, interior, has_next});
  }
  return tiles;
}

Tiling tile_batch(std::span<const Extent> extents, const TileShape& shape, const TileCosts& costs) {
  const int at_once = resident_tiles(shape, costs);
  if (at_once == 0) return {};
  const std::ptrdiff_t room = shape.resident ? at_once : std::numeric_limits<int>::max();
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
  TileShape best;
  double fewest = never;
  for (const bool resident : {true, false}) {
    for (const TileShape& shape : candidate_shapes(costs, resident)) {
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
    const auto tiles = static_cast<int>(
        cut_into_tiles(0, extent, shape, costs.nodes_per_thread[shape.kernel]).size());
    const int count = tiles == 0 ? 0 : resident_tiles(shape, costs) / tiles;
    if (count == 0) continue;
    const double each = step_cycles(count * tiles, shape, costs) / count;
    if (each < fewest_each) {
      fewest_each = each;
      best = count;
    }
  }
  return best;
}

std::vector<double> launch_shares(std::span<const Extent> extents, const TileCosts& costs) {
  std::vector<double> best(extents.size(), 1);
  if (std::ranges::count(extents, extents.front()) == std::ssize(extents)) {
    std::ranges::fill(best, 1.0 / best_batch_size(extents.front(), costs));
    return best;
  }
  double fewest = never;
  std::vector<double> shares(extents.size());
  for (const TileShape& shape : candidate_shapes(costs, true)) {
    const int room = resident_tiles(shape, costs);
    double cycles = room == 0 ? never : 0;
    for (std::size_t k = 0; k < extents.size() && cycles < fewest; ++k) {
      const auto tiles =
          std::ssize(cut_into_tiles(0, extents[k], shape, costs.nodes_per_thread[shape.kernel]));
      shares[k] = static_cast<double>(tiles) / room;
      cycles += tiles == 0 || tiles > room ? never : shares[k] * step_cycles(room, shape, costs);
    }
    if (cycles >= fewest) continue;
    fewest = cycles;
    best = shares;
  }
  return best;
}

}  // namespace yeecho::fdtd::cuda
