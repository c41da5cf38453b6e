#pragma once
// How resident tiles trade their overlap through global memory.
//
// Data and round number share one 64-bit word, which is written and read atomically. So no flag
// and no fence is needed: a word with this round's number is this round's data, and the trade takes
// one trip through the cache. Rounds alternate between two mailboxes. A tile posts round k + 2 only
// after it has had its neighbour's round k + 1, which that neighbour posted after reading round k:
// the barriers of the steps lie between.

#include <cstring>

#include "solver/backends/cuda/kernels.cuh"

namespace yeecho::cuda {

/// The H nodes that one tile sends to another in one round.
template <class Real>
struct Edge {
  Letter<Real>* letters;  ///< Number by number, each with room for the widest overlap.
  int begin;
  int nodes;
  unsigned round;

  [[nodiscard]] __device__ __forceinline__ bool holds(int node) const {
    return node >= begin && node < begin + nodes;
  }

  template <class Record>
  __device__ __forceinline__ void post(int node, const Record& record) const {
    unsigned data[sizeof record / sizeof(unsigned)];
    memcpy(data, &record, sizeof record);
    const std::uint64_t stamp = std::uint64_t{round} << 32;
#pragma unroll
    for (int k = 0; k < scheme::numbers_in<Record, Real>; ++k) {
      Letter<Real>* to = place(node, k);
      if constexpr (words == 1) {
        asm volatile("st.relaxed.gpu.global.u64 [%0], %1;" ::"l"(to), "l"(stamp | data[k])
                     : "memory");
      } else {
        asm volatile("st.relaxed.gpu.global.v2.u64 [%0], {%1, %2};" ::"l"(to),
                     "l"(stamp | data[2 * k]), "l"(stamp | data[2 * k + 1])
                     : "memory");
      }
    }
  }

  /// Reads `record` from a node's numbers, from the `first` on, if the edge holds that node.
  /// Returns false if it has not all arrived.
  template <class Record>
  __device__ __forceinline__ bool peek(int node, int first, Record& record) const {
    const bool wanted = holds(node);
    unsigned data[sizeof record / sizeof(unsigned)];
    unsigned late = 0;
#pragma unroll
    for (int k = 0; k < scheme::numbers_in<Record, Real>; ++k) {
      // Without a branch around them, all of a thread's reads are on their way at once.
      const Letter<Real>* from = place(wanted ? node : begin, first + k);
      std::uint64_t word[words];
      if constexpr (words == 1) {
        asm volatile("ld.relaxed.gpu.global.u64 %0, [%1];" : "=l"(word[0]) : "l"(from) : "memory");
      } else {
        asm volatile("ld.relaxed.gpu.global.v2.u64 {%0, %1}, [%2];"
                     : "=l"(word[0]), "=l"(word[1])
                     : "l"(from)
                     : "memory");
      }
#pragma unroll
      for (int w = 0; w < words; ++w) {
        data[words * k + w] = static_cast<unsigned>(word[w]);
        late |= static_cast<unsigned>(word[w] >> 32) ^ round;
      }
    }
    if (wanted) memcpy(&record, data, sizeof record);
    return late == 0;
  }

 private:
  static constexpr int words = sizeof(Real) / sizeof(unsigned);

  /// Even nodes come before odd ones, so that threads of two nodes fill whole cache lines.
  [[nodiscard]] __device__ __forceinline__ Letter<Real>* place(int node, int number) const {
    const int at = node - begin;
    return letters + ((at & 1) * (most_overlap / 2) + (at >> 1)) + number * most_overlap;
  }
};

/// Repeats `arrived` until it is true. A healthy wait is a few tries. This many take seconds, and
/// make a hang an error.
template <class Arrived>
__device__ __forceinline__ void wait_until(const Arrived& arrived,
                                           const DeviceSpan<unsigned>& fault) {
  constexpr unsigned patience = 1U << 24;
#pragma unroll 1
  for (unsigned tries = 1; !arrived(); ++tries) {
    if (tries % 1024 != 0) continue;
    volatile unsigned& failed = fault[0];
    if (tries == patience) failed = 1;
    if (failed != 0) return;
  }
}

/// Warps meet here from different branches, which __syncthreads() does not allow. Naming a number
/// of threads in a register would cost 20 cycles a step.
__device__ __forceinline__ void block_barrier() { asm volatile("barrier.sync 0;" ::: "memory"); }

/// What passes over one end of a tile in one round.
template <class Real>
struct Border {
  bool open;
  Edge<Real> out;
  Edge<Real> in;
};

/// Thin threads post and await their own nodes.
template <class Cell, class Held>
__device__ __forceinline__ void trade_directly(Held& held,
                                               const Border<typename Cell::Real> (&borders)[2],
                                               const DeviceSpan<unsigned>& fault) {
#pragma unroll
  for (const auto& border : borders) {
    const auto post = [&](int node, const scheme::Site<Cell>& site) {
      border.out.post(node, site);
    };
    if (border.open) held.give(border.out.begin, border.out.begin + border.out.nodes, post);
  }
  __syncwarp();  // No thread may wait for a tile that waits for its own warp.
#pragma unroll
  for (const auto& border : borders) {
    if (border.open) held.receive(border.in, fault);
  }
  __syncwarp();
}

/// A full thread has many nodes, and no registers for reads in flight. So the edges pass through
/// shared memory, and each thread of the block carries one node.
template <class Cell, class Held>
__device__ __forceinline__ void trade_together(Held& held,
                                               const Border<typename Cell::Real> (&borders)[2],
                                               const DeviceSpan<unsigned>& fault,
                                               scheme::Site<Cell> (&edges)[2][most_overlap]) {
  using Site = scheme::Site<Cell>;
  const auto for_my_nodes = [&](const auto& act) {
#pragma unroll
    for (int side = 0; side < 2; ++side) {
      const auto at = static_cast<int>(side == 0 ? threadIdx.x : blockDim.x - 1 - threadIdx.x);
      if (borders[side].open && at < borders[side].in.nodes)
        act(borders[side], at, edges[side][at]);
    }
    __syncwarp();
  };
#pragma unroll
  for (int side = 0; side < 2; ++side) {
    const auto& out = borders[side].out;
    const auto copy = [&](int node, const Site& site) { edges[side][node - out.begin] = site; };
    if (borders[side].open) held.give(out.begin, out.begin + out.nodes, copy);
  }
  __syncwarp();
  block_barrier();
  for_my_nodes([](const auto& border, int at, const Site& site) {
    border.out.post(border.out.begin + at, site);
  });
  for_my_nodes([&](const auto& border, int at, Site& site) {
    wait_until([&] { return border.in.peek(border.in.begin + at, 0, site); }, fault);
  });
  block_barrier();
#pragma unroll
  for (int side = 0; side < 2; ++side) {
    if (borders[side].open) held.receive(borders[side].in, &edges[side][0]);
  }
  __syncwarp();
}

}  // namespace yeecho::cuda
