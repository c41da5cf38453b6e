#pragma once
// What a thread of a tile holds in its registers: consecutive nodes, or the port.

#include "solver/fdtd/backends/cuda/halo_exchange.cuh"
#include "solver/fdtd/scheme/port.hpp"

namespace yeecho::fdtd::cuda {

/// A thread's `count` consecutive nodes, and a copy of h on the half node before them. With that
/// copy, adjacent threads need to exchange only E.
template <class Update, int count, bool absorbing>
class ThreadNodes {
  using Real = typename Update::Real;
  using NodeState = scheme::NodeState<Update>;
  using Transverse = scheme::WaveOf<Update>;

 public:
  __device__ __forceinline__ ThreadNodes(const GridView<Real>& grid, int current, int first)
      : first_(first) {
    h_before_ = grid.template load<NodeState>(grid.states[current], first - 1).h;
    damping_before_ = grid.template damping_at<absorbing>(first - 1);
#pragma unroll
    for (int c = 0; c < count; ++c) {
      state_[c] = grid.template load<NodeState>(grid.states[current], first + c);
      coefficients_[c] =
          grid.template load<typename Update::Coefficients>(grid.coefficients, first + c);
      damping_[c] = grid.template damping_at<absorbing>(first + c);
    }
  }

  [[nodiscard]] __device__ __forceinline__ Transverse first_wave() const { return wave(0); }
  [[nodiscard]] __device__ __forceinline__ Transverse last_wave() const { return wave(count - 1); }

  [[nodiscard]] __device__ __forceinline__ unsigned slot_after() const { return threadIdx.x + 2; }

  /// Stops the compiler from keeping each node's place in a halo message in a register between
  /// rounds.
  __device__ __forceinline__ void begin_round(int /*steps*/) {
    if constexpr (count > most_thin_nodes) asm volatile("" : "+r"(first_));
  }

  __device__ __forceinline__ void step(const Transverse& e_before, const Transverse& e_after) {
    h_before_ = advance_b(h_before_, e_before, wave(0), damping_before_);
#pragma unroll
    for (int c = 0; c < count; ++c) {
      const Transverse e_next = c + 1 < count ? wave((c + 1) % count) : e_after;
      state_[c].h = advance_b(state_[c].h, wave(c), e_next, damping_[c]);
      advance_node(state_[c], coefficients_[c],
                   c > 0 ? state_[(c + count - 1) % count].h : h_before_, damping_[c]);
    }
  }

  /// Calls `visit(node, state)` for this thread's nodes from `begin` up to `end`.
  template <class Visit>
  __device__ __forceinline__ void for_each_in(int begin, int end, const Visit& visit) const {
    if (first_ >= end || first_ + count <= begin) return;
#pragma unroll
    for (int c = 0; c < count; ++c) {
      if (first_ + c >= begin && first_ + c < end) visit(first_ + c, state_[c]);
    }
  }

  /// Waits for the message, and replaces this thread's halo nodes with the message's.
  __device__ __forceinline__ void receive(const HaloMessage<Real>& message,
                                          const DeviceSpan<unsigned>& timed_out) {
    if (first_ > message.begin + message.nodes || first_ + count <= message.begin) return;
    constexpr int numbers = scheme::numbers_in<NodeState, Real>;
    wait_until(
        [&] {
          bool arrived =
              message.try_receive(first_ - 1, numbers - Update::polarizations, h_before_);
#pragma unroll
          for (int c = 0; c < count; ++c) arrived &= message.try_receive(first_ + c, 0, state_[c]);
          return arrived;
        },
        timed_out);
  }

  /// The same, from a copy of the message in shared memory.
  __device__ __forceinline__ void receive(const HaloMessage<Real>& message,
                                          const NodeState* states) {
    if (first_ > message.begin + message.nodes || first_ + count <= message.begin) return;
    const NodeState* mine = states + (first_ - message.begin);
    if (first_ > message.begin) h_before_ = mine[-1].h;
#pragma unroll
    for (int c = 0; c < count; ++c) {
      if (message.holds(first_ + c)) state_[c] = mine[c];
    }
  }

 private:
  [[nodiscard]] __device__ __forceinline__ Transverse wave(int c) const {
    return Update::wave(state_[c].e, coefficients_[c]);
  }

  int first_;
  Transverse h_before_;
  NodeState state_[count];
  typename Update::Coefficients coefficients_[count];
  scheme::Damping<Real, absorbing> damping_before_;
  scheme::Damping<Real, absorbing> damping_[count];
};

/// Node 0, which has a warp to itself. All threads of the warp step this same node, because a
/// branch would make the warp slow down the whole grid. They prefetch the source one round ahead.
template <class Update>
class PortNode {
  using Real = typename Update::Real;
  using Transverse = scheme::WaveOf<Update>;

 public:
  /// `source` is shared memory for the longest round.
  __device__ __forceinline__ PortNode(const GridView<Real>& grid, const StepArguments<Real>& a,
                                      int problem, Real* source)
      : port_(grid.stencil, grid.template load<typename Update::Coefficients>(grid.coefficients, 0),
              grid.wp_dt_squared[0]),
        state_(grid.template load<scheme::NodeState<Update>>(grid.states[a.current], 0)),
        launched_(a.launched.range(grid.source.first, grid.source.count)),
        next_step_(a.first_step),
        end_step_(static_cast<int>(grid.source.count)),
        source_(source) {
    for (int k = 0; k < Update::polarizations; ++k) {
      const std::size_t row = std::size_t(problem) * Update::polarizations + k;
      recorded_[k] = a.recorded.range(row * a.step_block + a.first_step, a.steps);
    }
    fetch(a.halo);
  }

  [[nodiscard]] __device__ __forceinline__ Transverse first_wave() const {
    return port_.wave(state_);
  }
  [[nodiscard]] __device__ __forceinline__ Transverse last_wave() const { return first_wave(); }
  [[nodiscard]] __device__ __forceinline__ unsigned slot_after() const { return warp_size + 1; }

  /// Barriers separate these writes from the reads of both the previous round and this round.
  __device__ __forceinline__ void begin_round(int steps) {
#pragma unroll
    for (int k = 0; k < steps_per_thread; ++k)
      source_[k * warp_size + threadIdx.x] = static_cast<Real>(ahead_[k]);
    next_source_ = source_;
    fetch(steps);
  }

  __device__ __forceinline__ void step(const Transverse& /*e_before*/, const Transverse& e_after) {
    state_.h = advance_b(state_.h, first_wave(), e_after, scheme::Damping<Real, false>{});
    port_.advance(state_, *next_source_++);
    const Transverse wave = first_wave();
#pragma unroll
    for (int k = 0; k < Update::polarizations; ++k) *recorded_[k]++ = wave.part[k];
  }

  template <class Visit>
  __device__ __forceinline__ void for_each_in(int begin, int /*end*/, const Visit& visit) const {
    if (begin == 0 && threadIdx.x == 0) visit(0, state_);
  }

  /// No halo reaches the port.
  template <class From>
  __device__ __forceinline__ void receive(const HaloMessage<Real>& /*message*/,
                                          const From& /*from*/) {}

 private:
  static constexpr int steps_per_thread = most_halo / warp_size;

  __device__ __forceinline__ void fetch(int steps) {
#pragma unroll
    for (int k = 0; k < steps_per_thread; ++k) {
      const int step = k * warp_size + static_cast<int>(threadIdx.x);
      ahead_[k] = step < steps && next_step_ + step < end_step_ ? launched_[next_step_ + step] : 0;
    }
    next_step_ += steps;
  }

  scheme::Port<Update> port_;
  scheme::NodeState<Update> state_;
  const double* launched_;
  int next_step_;  ///< To fetch.
  int end_step_;   ///< From here on, nothing is launched.
  double ahead_[steps_per_thread] = {};
  Real* source_;
  const Real* next_source_ = nullptr;
  double* recorded_[Update::polarizations] = {};
};

}  // namespace yeecho::fdtd::cuda
