#pragma once
// The time loop. A tile's state and coefficients stay in registers for the whole launch.

#include "solver/fdtd/backends/cuda/tile_nodes.cuh"

namespace yeecho::fdtd::cuda {

/// The E of each thread's first and last node, in shared memory for the adjacent threads. Steps
/// alternate between two copies, so that one barrier a step is enough. Slot 0 and the slot after
/// the last thread's stay zero.
template <class Update>
struct BoundaryFields {
  static constexpr int slots = most_warps * warp_size + 2;
  scheme::WaveOf<Update> first[slots];
  scheme::WaveOf<Update> last[slots];
};

template <class Update, class Nodes>
__device__ __forceinline__ void take_step(Nodes& nodes, BoundaryFields<Update>& boundary) {
  const unsigned slot = threadIdx.x + 1;
  boundary.first[slot] = nodes.first_wave();
  boundary.last[slot] = nodes.last_wave();
  block_barrier();
  const scheme::WaveOf<Update> e_before = boundary.last[slot - 1];
  const scheme::WaveOf<Update> e_after = boundary.first[nodes.slot_after()];
  nodes.step(e_before, e_after);
}

/// What the threads of a block share.
template <class Update, bool thin>
struct Shared {
  BoundaryFields<Update> boundaries[2];
  typename Update::Real source[most_halo];
  scheme::NodeState<Update> staging[2][thin ? 1 : most_halo];
};

/// Refills the tile's halo from its neighbours.
template <class Update, bool thin, class Nodes>
__device__ __forceinline__ void exchange_halo(Nodes& nodes,
                                              const StepArguments<typename Update::Real>& a,
                                              const Tile& tile, unsigned round,
                                              Shared<Update, thin>& shared) {
  using Real = typename Update::Real;
  const int halo = a.halo;
  constexpr int message_size = most_halo * scheme::numbers_in<scheme::NodeState<Update>, Real>;
  constexpr int buffer_size = 4 * message_size;
  // The checked range includes both neighbours' exchange buffers.
  TaggedValue<Real>* incoming =
      a.exchange_buffers.range(blockIdx.x * buffer_size, 3 * buffer_size) + buffer_size +
      (round & 1) * 2 * message_size;
  const TileInterface<Real> ends[] = {
      {tile.own_begin > 0,
       {incoming - buffer_size + message_size, tile.own_begin, halo, round},
       {incoming, tile.own_begin - halo, halo, round}},
      {tile.has_next,
       {incoming + buffer_size, tile.own_end - halo, halo, round},
       {incoming + message_size, tile.own_end, halo, round}}};
  if constexpr (thin) {
    exchange_from_registers<Update>(nodes, ends, a.timed_out);
  } else {
    exchange_via_shared_memory<Update>(nodes, ends, a.timed_out, shared.staging);
  }
}

template <class Update, bool thin, class Nodes>
__device__ __forceinline__ void run_tile(Nodes nodes, const StepArguments<typename Update::Real>& a,
                                         const Tile& tile, Shared<Update, thin>& shared) {
  auto& boundaries = shared.boundaries;
  unsigned round = a.first_round;
  for (int left = a.steps;; left -= a.halo) {
    nodes.begin_round(a.halo);
#pragma unroll 1
    for (int pairs = min(left, a.halo) / 2; pairs > 0; --pairs) {
      take_step(nodes, boundaries[0]);
      take_step(nodes, boundaries[1]);
    }
    if (left <= a.halo) break;
    exchange_halo<Update>(nodes, a, tile, round++, shared);
  }
  if (a.steps % 2 == 1) take_step(nodes, boundaries[0]);

  const auto& grid = a.grids[tile.problem];
  nodes.for_each_in(tile.own_begin, tile.own_end,
                    [&](int node, const scheme::NodeState<Update>& state) {
                      grid.store(state, grid.states[1 - a.current], node);
                    });
}

/// A multiprocessor has registers for `blocks` of the largest tiles.
template <class Update, int interior, int absorbing, int blocks>
__global__ void __launch_bounds__(most_warps* warp_size, blocks)
    step_tiles(const StepArguments<typename Update::Real> a) {
  __shared__ Shared<Update, (interior <= most_thin_nodes)> shared;
  auto& boundaries = shared.boundaries;
  if (threadIdx.x < 2)
    boundaries[threadIdx.x].last[0] = boundaries[threadIdx.x].first[blockDim.x + 1] = {};

  const Tile tile = a.tiles[a.first_tile + blockIdx.x];
  const auto& grid = a.grids[tile.problem];
  const int port = tile.first_node == 0 ? 1 : 0;
  // The shuffle tells the compiler that all threads of a warp take the same branch below.
  const int warp = __shfl_sync(~0U, static_cast<int>(threadIdx.x) / warp_size, 0) - port;
  const int thread = static_cast<int>(threadIdx.x) - port * warp_size;
  const int first = tile.first_node + port;
  if (warp < 0) {
    run_tile<Update>(PortNode<Update>(grid, a, tile.problem, shared.source), a, tile, shared);
  } else if (warp < tile.interior_warps) {
    run_tile<Update>(
        ThreadNodes<Update, interior, false>(grid, a.current, first + thread * interior), a, tile,
        shared);
  } else {
    const int interior_threads = tile.interior_warps * warp_size;
    const int node = first + interior_threads * interior + (thread - interior_threads) * absorbing;
    run_tile<Update>(ThreadNodes<Update, absorbing, true>(grid, a.current, node), a, tile, shared);
  }
}

}  // namespace yeecho::fdtd::cuda
