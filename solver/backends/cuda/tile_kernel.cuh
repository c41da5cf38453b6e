#pragma once
// The time loop. A tile's sites and coefficients stay in registers from its first step to its last.

#include "solver/backends/cuda/tile_nodes.cuh"

namespace yeecho::cuda {

/// Where a thread shows the E of its first and last node to the threads beside it. Steps alternate
/// between two boards, so that one barrier a step is enough. Slot 0 and the one after the last
/// thread's stay zero.
template <class Cell>
struct Board {
  static constexpr int slots = most_warps * warp_size + 2;
  scheme::WaveOf<Cell> first[slots];
  scheme::WaveOf<Cell> last[slots];
};

template <class Cell, class Held>
__device__ __forceinline__ void take_step(Held& held, Board<Cell>& board) {
  const unsigned slot = threadIdx.x + 1;
  board.first[slot] = held.first_wave();
  board.last[slot] = held.last_wave();
  block_barrier();
  const scheme::WaveOf<Cell> e_before = board.last[slot - 1];
  const scheme::WaveOf<Cell> e_after = board.first[held.slot_after()];
  held.step(e_before, e_after);
}

/// What the threads of a block share.
template <class Cell, bool thin>
struct Shared {
  Board<Cell> boards[2];
  typename Cell::Real source[most_overlap];
  scheme::Site<Cell> edges[2][thin ? 1 : most_overlap];
};

/// Refills the tile's overlap from its neighbours.
template <class Cell, bool thin, class Held>
__device__ __forceinline__ void refill_overlap(Held& held,
                                               const StepArguments<typename Cell::Real>& a,
                                               const Tile& tile, unsigned round,
                                               Shared<Cell, thin>& shared) {
  using Real = typename Cell::Real;
  const int h = a.overlap;
  constexpr int side = most_overlap * scheme::numbers_in<scheme::Site<Cell>, Real>;
  constexpr int box = 4 * side;
  // The range holds the mailboxes on both sides too.
  Letter<Real>* inbox = a.mail.range(blockIdx.x * box, 3 * box) + box + (round & 1) * 2 * side;
  const Border<Real> borders[] = {{tile.own_begin > 0,
                                   {inbox - box + side, tile.own_begin, h, round},
                                   {inbox, tile.own_begin - h, h, round}},
                                  {tile.has_next,
                                   {inbox + box, tile.own_end - h, h, round},
                                   {inbox + side, tile.own_end, h, round}}};
  if constexpr (thin) {
    trade_directly<Cell>(held, borders, a.fault);
  } else {
    trade_together<Cell>(held, borders, a.fault, shared.edges);
  }
}

template <class Cell, bool thin, class Held>
__device__ __forceinline__ void run_tile(Held held, const StepArguments<typename Cell::Real>& a,
                                         const Tile& tile, Shared<Cell, thin>& shared) {
  auto& boards = shared.boards;
  unsigned round = a.first_round;
  for (int left = a.steps;; left -= a.overlap) {
    held.begin_round(a.overlap);
#pragma unroll 1
    for (int pairs = min(left, a.overlap) / 2; pairs > 0; --pairs) {
      take_step(held, boards[0]);
      take_step(held, boards[1]);
    }
    if (left <= a.overlap) break;
    refill_overlap<Cell>(held, a, tile, round++, shared);
  }
  if (a.steps % 2 == 1) take_step(held, boards[0]);

  const auto& grid = a.grids[tile.problem];
  held.give(tile.own_begin, tile.own_end, [&](int node, const scheme::Site<Cell>& site) {
    grid.store(site, grid.sites[1 - a.current], node);
  });
}

template <class Cell, int plain, int absorbing>
__global__ void __launch_bounds__(most_warps* warp_size, 1)
    step_tiles(const StepArguments<typename Cell::Real> a) {
  __shared__ Shared<Cell, (plain <= 3)> shared;
  auto& boards = shared.boards;
  if (threadIdx.x < 2) boards[threadIdx.x].last[0] = boards[threadIdx.x].first[blockDim.x + 1] = {};

  const Tile tile = a.tiles[a.first_tile + blockIdx.x];
  const auto& grid = a.grids[tile.problem];
  const int port = tile.first_node == 0 ? 1 : 0;
  // The shuffle tells the compiler that a warp does not diverge over its role.
  const int warp = __shfl_sync(~0U, static_cast<int>(threadIdx.x) / warp_size, 0) - port;
  const int thread = static_cast<int>(threadIdx.x) - port * warp_size;
  const int first = tile.first_node + port;
  if (warp < 0) {
    run_tile<Cell>(PortNode<Cell>(grid, a, tile.problem, shared.source), a, tile, shared);
  } else if (warp < tile.plain_warps) {
    run_tile<Cell>(Nodes<Cell, plain, false>(grid, a.current, first + thread * plain), a, tile,
                   shared);
  } else {
    const int plain_threads = tile.plain_warps * warp_size;
    const int node = first + plain_threads * plain + (thread - plain_threads) * absorbing;
    run_tile<Cell>(Nodes<Cell, absorbing, true>(grid, a.current, node), a, tile, shared);
  }
}

}  // namespace yeecho::cuda
