#pragma once
// What a thread of a tile holds in its registers: a run of nodes, or the port.

#include "solver/backends/cuda/exchange.cuh"
#include "solver/scheme/port.hpp"

namespace yeecho::cuda {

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

  [[nodiscard]] __device__ __forceinline__ unsigned slot_after() const { return threadIdx.x + 2; }

  /// Keeps the compiler from holding each node's place on an edge in a register, round after
  /// round.
  __device__ __forceinline__ void begin_round(int /*steps*/) {
    if constexpr (count > 3) asm volatile("" : "+r"(first_));
  }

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

  /// Replaces what it holds of an edge's nodes, once they have arrived.
  __device__ __forceinline__ void receive(const Edge<Real>& edge,
                                          const DeviceSpan<unsigned>& fault) {
    if (first_ > edge.begin + edge.nodes || first_ + count <= edge.begin) return;
    constexpr int numbers = scheme::numbers_in<Site, Real>;
    wait_until(
        [&] {
          bool arrived = edge.peek(first_ - 1, numbers - Cell::polarizations, h_before_);
#pragma unroll
          for (int c = 0; c < count; ++c) arrived &= edge.peek(first_ + c, 0, site_[c]);
          return arrived;
        },
        fault);
  }

  /// The same, from a copy of the edge's sites.
  __device__ __forceinline__ void receive(const Edge<Real>& edge, const Site* sites) {
    if (first_ > edge.begin + edge.nodes || first_ + count <= edge.begin) return;
    const Site* mine = sites + (first_ - edge.begin);
    if (first_ > edge.begin) h_before_ = mine[-1].h;
#pragma unroll
    for (int c = 0; c < count; ++c) {
      if (edge.holds(first_ + c)) site_[c] = mine[c];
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

/// Node 0, which has a warp to itself. All its threads step the same node, since a branch would
/// make this warp set the pace of the whole grid. They fetch the source a round ahead of its use.
template <class Cell>
class PortNode {
  using Real = typename Cell::Real;
  using Transverse = scheme::WaveOf<Cell>;

 public:
  /// `source` is shared memory for the longest round.
  __device__ __forceinline__ PortNode(const GridView<Real>& grid, const StepArguments<Real>& a,
                                      int problem, Real* source)
      : port_(grid.stencil, grid.template load<typename Cell::Medium>(grid.media, 0),
              grid.plasma[0]),
        site_(grid.template load<scheme::Site<Cell>>(grid.sites[a.current], 0)),
        launched_(a.launched.range(std::size_t(problem) * a.stretch + a.first_step, a.steps)),
        unfetched_(a.steps),
        source_(source) {
    for (int k = 0; k < Cell::polarizations; ++k) {
      const std::size_t row = std::size_t(problem) * Cell::polarizations + k;
      recorded_[k] = a.recorded.range(row * a.stretch + a.first_step, a.steps);
    }
    fetch(a.overlap);
  }

  [[nodiscard]] __device__ __forceinline__ Transverse first_wave() const {
    return port_.wave(site_);
  }
  [[nodiscard]] __device__ __forceinline__ Transverse last_wave() const { return first_wave(); }
  [[nodiscard]] __device__ __forceinline__ unsigned slot_after() const { return warp_size + 1; }

  /// The warp has met since the last round's reads, and meets again before this one's.
  __device__ __forceinline__ void begin_round(int steps) {
#pragma unroll
    for (int k = 0; k < share; ++k)
      source_[k * warp_size + threadIdx.x] = static_cast<Real>(ahead_[k]);
    next_source_ = source_;
    fetch(steps);
  }

  __device__ __forceinline__ void step(const Transverse& /*e_before*/, const Transverse& e_after) {
    site_.h = next_link(site_.h, first_wave(), e_after, scheme::Damping<Real, false>{});
    port_.advance(site_, *next_source_++);
    const Transverse wave = first_wave();
#pragma unroll
    for (int k = 0; k < Cell::polarizations; ++k) *recorded_[k]++ = wave.part[k];
  }

  template <class Take>
  __device__ __forceinline__ void give(int begin, int /*end*/, const Take& take) const {
    if (begin == 0 && threadIdx.x == 0) take(0, site_);
  }

  /// No overlap reaches the port.
  template <class From>
  __device__ __forceinline__ void receive(const Edge<Real>& /*edge*/, const From& /*from*/) {}

 private:
  static constexpr int share = most_overlap / warp_size;

  __device__ __forceinline__ void fetch(int steps) {
#pragma unroll
    for (int k = 0; k < share; ++k) {
      const int step = k * warp_size + static_cast<int>(threadIdx.x);
      if (step < min(steps, unfetched_)) ahead_[k] = launched_[step];
    }
    launched_ += steps;
    unfetched_ -= steps;
  }

  scheme::Port<Cell> port_;
  scheme::Site<Cell> site_;
  const double* launched_;
  int unfetched_;
  double ahead_[share] = {};
  Real* source_;
  const Real* next_source_ = nullptr;
  double* recorded_[Cell::polarizations] = {};
};

}  // namespace yeecho::cuda
