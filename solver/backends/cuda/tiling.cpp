#include "solver/backends/cuda/tiling.hpp"

#include <algorithm>
#include <limits>

namespace yeecho::cuda {
namespace {

constexpr double never = std::numeric_limits<double>::infinity();

int resident_tiles(const TileShape& shape, const TileCosts& costs) {
  return costs.multiprocessors * costs.blocks_per_multiprocessor(shape);
}

/// The clock cycles of one step of a wave. The constants were fitted on an H100.
double step_cycles(int tiles, const TileShape& shape, const TileCosts& costs) {
  constexpr double barrier = 110;    // Trading E through shared memory, and draining the pipeline.
  constexpr double exchange = 1600;  // Trading the overlap through global memory.
  constexpr double reload = 1200;    // Loading and storing one node of each thread in a warp.
  constexpr double sharing = 1.15;   // Tiles on one multiprocessor hold up each other's neighbours.
  const int blocks = (tiles + costs.multiprocessors - 1) / costs.multiprocessors;
  const int warps_per_scheduler = (blocks * shape.warps + 3) / 4;
  const ThreadLoad load = costs.loads[shape.kernel];
  const double updates = std::max<double>(load.plain, load.absorbing * costs.absorbing_factor);
  const double step = warps_per_scheduler * updates * costs.cycles_per_update + barrier;
  if (!shape.resident) return step + warps_per_scheduler * load.plain * reload / shape.overlap;
  return (step + exchange / shape.overlap) * (blocks > 1 ? sharing : 1);
}

std::vector<TileShape> candidate_shapes(const TileCosts& costs, bool resident) {
  std::vector<TileShape> shapes;
  for (int kernel = 0; kernel < std::ssize(costs.loads); ++kernel) {
    for (const int warps : {4, 8}) {
      for (int overlap = 16; overlap <= most_overlap; overlap += overlap < 64 ? 4 : 8) {
        shapes.push_back({kernel, warps, overlap, resident});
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
  for (const int end : tiling.wave_ends) {
    cycles += step_cycles(end - begin, shape, costs);
    begin = end;
  }
  return cycles;
}

}  // namespace

std::vector<Tile> cut_into_tiles(int problem, Extent extent, const TileShape& shape,
                                 ThreadLoad load) {
  const int plain_end =
      extent.nodes > extent.cells ? extent.cells : std::numeric_limits<int>::max();
  if (shape.overlap % 2 != 0 || shape.overlap > std::min(most_overlap, shape.warps * warp_size))
    return {};
  std::vector<Tile> tiles;
  for (int own_begin = 0; own_begin < extent.nodes; own_begin = tiles.back().own_end) {
    const int port = own_begin == 0 ? 1 : 0;
    const int first = port ? 0 : own_begin - shape.overlap;
    const int warps = shape.warps - port;
    const int plain = std::clamp((plain_end - first - port) / (warp_size * load.plain), 0, warps);
    const int end =
        first + port + warp_size * (plain * load.plain + (warps - plain) * load.absorbing);
    const bool has_next = end < extent.nodes;
    const int own_end = has_next ? end - shape.overlap : end;
    // A tile's overlap must come from its neighbour alone, and never include the port.
    if (own_end - own_begin < shape.overlap + port) return {};
    tiles.push_back({problem, first, own_begin, own_end, plain, has_next});
  }
  return tiles;
}

Tiling tile_batch(std::span<const Extent> extents, const TileShape& shape, const TileCosts& costs) {
  const int at_once = resident_tiles(shape, costs);
  if (at_once == 0) return {};
  const std::ptrdiff_t room = shape.resident ? at_once : std::numeric_limits<int>::max();
  Tiling tiling{shape, {}, {}};
  std::ptrdiff_t wave_begin = 0;
  for (int problem = 0; problem < std::ssize(extents); ++problem) {
    const auto tiles =
        cut_into_tiles(problem, extents[problem], shape, costs.loads.at(shape.kernel));
    if (tiles.empty() || std::ssize(tiles) > room) return {};
    if (std::ssize(tiling.tiles) + std::ssize(tiles) - wave_begin > room) {
      wave_begin = std::ssize(tiling.tiles);
      tiling.wave_ends.push_back(static_cast<int>(wave_begin));
    }
    tiling.tiles.insert(tiling.tiles.end(), tiles.begin(), tiles.end());
  }
  tiling.wave_ends.push_back(static_cast<int>(tiling.tiles.size()));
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
    const auto tiles =
        static_cast<int>(cut_into_tiles(0, extent, shape, costs.loads[shape.kernel]).size());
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

}  // namespace yeecho::cuda
