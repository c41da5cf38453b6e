#pragma once
// How resident tiles trade their overlap through global memory.
//
// Data and round number share one 64-bit word, which is written and read atomically. So no flag
// and no fence is needed: a word with this round's number is this round's data, and the trade takes
// one trip through the cache. Rounds alternate between two mailboxes. A tile posts round k + 2 only
// after it has had its neighbour's round k + 1, which that neighbour posted after reading round k.

#include "solver/backends/cuda/kernels.cuh"

namespace yeecho::cuda {

/// Warps meet here from different branches, which __syncthreads() does not allow.
__device__ __forceinline__ void block_barrier() {
  asm volatile("barrier.sync.aligned 1, %0;" ::"r"(blockDim.x) : "memory");
}

__device__ __forceinline__ void post(Letter* to, std::uint64_t data, unsigned round) {
  const std::uint64_t stamp = std::uint64_t{round} << 32;
  asm volatile("st.relaxed.gpu.global.v2.u64 [%0], {%1, %2};" ::"l"(to),
               "l"(stamp | (data & 0xffffffffU)), "l"(stamp | (data >> 32))
               : "memory");
}

__device__ __forceinline__ Letter peek(const Letter* from) {
  Letter letter;
  asm volatile("ld.relaxed.gpu.global.v2.u64 {%0, %1}, [%2];"
               : "=l"(letter.words[0]), "=l"(letter.words[1])
               : "l"(from)
               : "memory");
  return letter;
}

/// One tile's side of the trade. `edges` is shared memory: the left edge, then the right.
struct Exchange {
  std::uint64_t* edges;
  Letter* mailbox;  ///< This tile's; its neighbours' lie before and after it.
  volatile unsigned* fault;
  int letters;  ///< For one side.
  int begin;    ///< The part of `edges` that has a neighbour.
  int end;

  /// Sends `edges`, and replaces each by what the neighbour on that side has sent. A thread keeps
  /// `in_flight` reads on their way at once.
  template <int in_flight>
  __device__ __forceinline__ void trade(unsigned round) const {
    const int threads = static_cast<int>(blockDim.x);
    const int mine = begin + static_cast<int>(threadIdx.x);
    Letter* inbox = mailbox + (round & 1) * 2 * letters;
    // The left edge goes to the right half of the mailbox before, and the other way round.
    for (int k = mine; k < end; k += threads) {
      post(inbox + k + (k < letters ? -3 * letters : 3 * letters), edges[k], round);
    }
    for (int first = mine; first < end; first += in_flight * threads) {
      for (unsigned tries = 1; !collect<in_flight>(inbox, first, round); ++tries) {
        // A healthy wait is a few tries. This many take seconds, and make a hang an error.
        constexpr unsigned patience = 1U << 24;
        if (tries == patience) *fault = 1;
        if (tries % 1024 == 0 && *fault != 0) return;
      }
    }
  }

  template <int in_flight>
  __device__ __forceinline__ bool collect(const Letter* inbox, int first, unsigned round) const {
    const int threads = static_cast<int>(blockDim.x);
    Letter letter[in_flight];
#pragma unroll
    for (int j = 0; j < in_flight; ++j) {
      if (first + j * threads < end) letter[j] = peek(inbox + first + j * threads);
    }
    bool arrived = true;
#pragma unroll
    for (int j = 0; j < in_flight; ++j) {
      if (first + j * threads >= end) continue;
      const auto [low, high] = letter[j].words;
      arrived = arrived && low >> 32 == round && high >> 32 == round;
      edges[first + j * threads] = (low & 0xffffffffU) | high << 32;
    }
    return arrived;
  }
};

}  // namespace yeecho::cuda
