#pragma once
// The time loop. A tile's sites and coefficients stay in registers from its first step to its last.

#include "solver/backends/cuda/exchange.cuh"
#include "solver/scheme/port.hpp"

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

/// A thread's `count` consecutive nodes, and its copy of the link before them. With that copy,
/// neighbours need to trade only E.
template <class Cell, int count, bool absorbing>
class Nodes {
  using Real = typename Cell::Real;
  using Site = scheme::Site<Cell>;
  using Transverse = scheme::WaveOf<Cell>;

 public:
  __device__ __forceinline__ Nodes(const GridView<Real>& grid, int current, int first)
      : first_(first) {
    h_before_ = grid.template load<Site>(grid.sites[current], first - 1).h;
    damping_before_ = grid.template damping_at<absorbing>(first - 1);
#pragma unroll
    for (int c = 0; c < count; ++c) {
      site_[c] = grid.template load<Site>(grid.sites[current], first + c);
      medium_[c] = grid.template load<typename Cell::Medium>(grid.media, first + c);
      damping_[c] = grid.template damping_at<absorbing>(first + c);
    }
  }

  [[nodiscard]] __device__ __forceinline__ Transverse first_wave() const { return wave(0); }
  [[nodiscard]] __device__ __forceinline__ Transverse last_wave() const { return wave(count - 1); }

  __device__ __forceinline__ void step(const Transverse& e_before, const Transverse& e_after) {
    h_before_ = next_link(h_before_, e_before, wave(0), damping_before_);
#pragma unroll
    for (int c = 0; c < count; ++c) {
      const Transverse e_next = c + 1 < count ? wave((c + 1) % count) : e_after;
      site_[c].h = next_link(site_[c].h, wave(c), e_next, damping_[c]);
      advance_node(site_[c], medium_[c], c > 0 ? site_[(c + count - 1) % count].h : h_before_,
                   damping_[c]);
    }
  }

  /// Calls `take(node, site)` for its nodes from `begin` up to `end`.
  template <class Take>
  __device__ __forceinline__ void give(int begin, int end, const Take& take) const {
    if (first_ >= end || first_ + count <= begin) return;
#pragma unroll
    for (int c = 0; c < count; ++c) {
      if (first_ + c >= begin && first_ + c < end) take(first_ + c, site_[c]);
    }
  }

  /// Replaces what it holds of the nodes from `begin` up to `end` by `site(node)`.
  template <class SiteAt>
  __device__ __forceinline__ void replace(int begin, int end, const SiteAt& site) {
    if (first_ > end || first_ + count <= begin) return;
    if (first_ > begin) h_before_ = site(first_ - 1).h;
#pragma unroll
    for (int c = 0; c < count; ++c) {
      if (first_ + c >= begin && first_ + c < end) site_[c] = site(first_ + c);
    }
  }

 private:
  [[nodiscard]] __device__ __forceinline__ Transverse wave(int c) const {
    return Cell::wave(site_[c].e, medium_[c]);
  }

  int first_;
  Transverse h_before_;
  Site site_[count];
  typename Cell::Medium medium_[count];
  scheme::Damping<Real, absorbing> damping_before_;
  scheme::Damping<Real, absorbing> damping_[count];
};

/// Node 0, which has a warp to itself. The threads take turns to hold a source value, which they
/// fetch a whole turn ahead of its use.
template <class Cell>
class PortNode {
  using Real = typename Cell::Real;
  using Transverse = scheme::WaveOf<Cell>;

 public:
  __device__ __forceinline__ PortNode(const GridView<Real>& grid, const StepArguments<Real>& a,
                                      int problem)
      : port_(grid.stencil, grid.template load<typename Cell::Medium>(grid.media, 0),
              grid.plasma[0]),
        site_(grid.template load<scheme::Site<Cell>>(grid.sites[a.current], 0)),
        launched_(a.launched.range(std::size_t(problem) * a.stretch + a.first_step, a.steps)),
        recorded_(
            a.recorded.range(std::size_t(problem) * Cell::polarizations * a.stretch + a.first_step,
                             std::size_t(Cell::polarizations - 1) * a.stretch + a.steps)),
        stretch_(a.stretch),
        steps_(a.steps),
        this_turn_(static_cast<Real>(fetch(0))),
        next_turn_(fetch(warp_size)) {}

  [[nodiscard]] __device__ __forceinline__ Transverse first_wave() const {
    return port_.wave(site_);
  }
  [[nodiscard]] __device__ __forceinline__ Transverse last_wave() const { return first_wave(); }

  /// `e_after` is the next warp's only for the last thread, so only that one holds the true node.
  __device__ __forceinline__ void step(const Transverse& /*e_before*/, const Transverse& e_after) {
    const Real launched = __shfl_sync(~0U, this_turn_, done_ % warp_size);
    site_.h = next_link(site_.h, first_wave(), e_after, scheme::Damping<Real, false>{});
    port_.advance(site_, launched);
    if (threadIdx.x == warp_size - 1) {
      const Transverse wave = first_wave();
      recorded_[done_] = wave.part[0];
      if constexpr (Cell::polarizations == 2) recorded_[stretch_ + done_] = wave.part[1];
    }
    if (++done_ % warp_size == 0) {
      this_turn_ = static_cast<Real>(next_turn_);
      next_turn_ = fetch(done_ + warp_size);
    }
  }

  template <class Take>
  __device__ __forceinline__ void give(int begin, int /*end*/, const Take& take) const {
    if (begin == 0 && threadIdx.x == warp_size - 1) take(0, site_);
  }

  /// No overlap reaches the port.
  template <class SiteAt>
  __device__ __forceinline__ void replace(int /*begin*/, int /*end*/, const SiteAt& /*site*/) {}

 private:
  [[nodiscard]] __device__ __forceinline__ double fetch(int first) const {
    const int step = first + static_cast<int>(threadIdx.x);
    return step < steps_ ? launched_[step] : 0;
  }

  scheme::Port<Cell> port_;
  scheme::Site<Cell> site_;
  const double* launched_;
  double* recorded_;
  int stretch_;
  int steps_;
  int done_ = 0;
  Real this_turn_;
  double next_turn_;
};

template <class Cell, class Held>
__device__ __forceinline__ void take_step(Held& held, Board<Cell>& board) {
  const unsigned slot = threadIdx.x + 1;
  board.first[slot] = held.first_wave();
  board.last[slot] = held.last_wave();
  block_barrier();
  const scheme::WaveOf<Cell> e_before = board.last[slot - 1];
  const scheme::WaveOf<Cell> e_after = board.first[slot + 1];
  held.step(e_before, e_after);
}

/// Refills the tile's overlap from its neighbours. The sites pass through shared memory, so that
/// all threads share the sending and the waiting.
template <class Cell, int in_flight, class Held>
__device__ __forceinline__ void refill_overlap(Held& held,
                                               const StepArguments<typename Cell::Real>& a,
                                               const Tile& tile, unsigned round) {
  using Real = typename Cell::Real;
  using Site = scheme::Site<Cell>;
  extern __shared__ std::uint64_t edges[];
  const int h = a.overlap;
  const int letters = h * static_cast<int>(sizeof(Site)) / static_cast<int>(sizeof *edges);
  Real* left = reinterpret_cast<Real*>(edges);
  Real* right = reinterpret_cast<Real*>(edges + letters);
  const bool has_previous = tile.own_begin > 0;

  const auto give = [&](Real* edge, int begin) {
    held.give(begin, begin + h,
              [&](int node, const Site& site) { scheme::scatter(site, edge + (node - begin), h); });
  };
  if (has_previous) give(left, tile.own_begin);
  if (tile.has_next) give(right, tile.own_end - h);
  block_barrier();

  // The range holds the mailboxes on both sides too.
  const std::size_t box = std::size_t{4} * letters;
  Letter* mailbox = a.mail.range(blockIdx.x * box, 3 * box) + box;
  const Exchange exchange{edges,
                          mailbox,
                          &a.fault[0],
                          letters,
                          has_previous ? 0 : letters,
                          tile.has_next ? 2 * letters : letters};
  exchange.trade<in_flight>(round);
  __syncwarp();
  block_barrier();

  const auto replace = [&](const Real* edge, int begin) {
    held.replace(begin, begin + h,
                 [&](int node) { return scheme::gather<Site>(edge + (node - begin), h); });
  };
  if (has_previous) replace(left, tile.own_begin - h);
  if (tile.has_next) replace(right, tile.own_end);
}

template <class Cell, int in_flight, class Held>
__device__ __forceinline__ void run_tile(Held held, const StepArguments<typename Cell::Real>& a,
                                         const Tile& tile, Board<Cell> (&boards)[2]) {
  unsigned round = a.first_round;
  for (int left = a.steps;; left -= a.overlap) {
#pragma unroll 1
    for (int pairs = min(left, a.overlap) / 2; pairs > 0; --pairs) {
      take_step(held, boards[0]);
      take_step(held, boards[1]);
    }
    if (left <= a.overlap) break;
    refill_overlap<Cell, in_flight>(held, a, tile, round++);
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
  __shared__ Board<Cell> boards[2];
  if (threadIdx.x < 2) boards[threadIdx.x].last[0] = boards[threadIdx.x].first[blockDim.x + 1] = {};

  // A thread that is full of nodes has few registers left for reads in flight.
  constexpr int in_flight = plain <= 3 ? 6 : 3;
  const Tile tile = a.tiles[a.first_tile + blockIdx.x];
  const auto& grid = a.grids[tile.problem];
  const int port = tile.first_node == 0 ? 1 : 0;
  // The shuffle tells the compiler that a warp does not diverge over its role.
  const int warp = __shfl_sync(~0U, static_cast<int>(threadIdx.x) / warp_size, 0) - port;
  const int thread = static_cast<int>(threadIdx.x) - port * warp_size;
  const int first = tile.first_node + port;
  if (warp < 0) {
    run_tile<Cell, in_flight>(PortNode<Cell>(grid, a, tile.problem), a, tile, boards);
  } else if (warp < tile.plain_warps) {
    run_tile<Cell, in_flight>(Nodes<Cell, plain, false>(grid, a.current, first + thread * plain), a,
                              tile, boards);
  } else {
    const int plain_threads = tile.plain_warps * warp_size;
    const int node = first + plain_threads * plain + (thread - plain_threads) * absorbing;
    run_tile<Cell, in_flight>(Nodes<Cell, absorbing, true>(grid, a.current, node), a, tile, boards);
  }
}

}  // namespace yeecho::cuda
