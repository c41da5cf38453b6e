#pragma once
// The small kernels, and the choice of tile kernels for each update. Each precision includes this
// in a file of its own, so that the two compile in parallel.

#include "solver/fdtd/backends/cuda/tile_kernel.cuh"
#include "solver/fdtd/backends/filter_times.hpp"

namespace yeecho::fdtd::cuda {

/// Gives new grids their coefficients and a state of zeros, and changed grids their coefficients.
template <class Update>
__global__ void prepare_grids(const PrepareArguments<typename Update::Real> a) {
  const auto& grid = a.grids[blockIdx.y];
  const auto node = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (node >= grid.nodes) return;
  if (grid.state_is_unset) grid.store(scheme::NodeState<Update>{}, grid.states[0], node);
  if (!grid.coefficients_are_stale) return;
  grid.store(scheme::coefficients_of<Update>(grid.stencil, grid.plasma_at(node)), grid.coefficients,
             node);
}

/// Gives every segment of a batch the density of its next update.
template <class Update>
__global__ void blend_density(const BlendArguments<typename Update::Real> a) {
  const auto& grid = a.grids[blockIdx.y];
  const SegmentView& segment = a.segments[blockIdx.y];
  const auto node = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (node >= grid.nodes) return;
  const scheme::FrameBlend blend = segment.frame_steps.blend((segment.first_step + a.steps_done) &
                                                             ~(a.density_update_interval - 1));
  const std::size_t nodes = grid.nodes;
  const double w =
      blend.at(segment.frames.range(blend.first * nodes, blend.count * nodes), nodes, node);
  NodePlasma plasma = grid.plasma_at(node);
  plasma.w = segment.wp_dt_squared[node] = w;
  grid.store(scheme::coefficients_of<Update>(grid.stencil, plasma), grid.coefficients, node);
}

/// Copies every grid's state to its other buffer, and filters the grids whose filter is due. Each
/// thread takes one node, and passes its u and then its roughness through shared memory.
template <class Update>
__global__ void __launch_bounds__(filter_threads)
    filter_grids(const FilterArguments<typename Update::Real> a) {
  using Real = typename Update::Real;
  using NodeState = scheme::NodeState<Update>;
  using Coefficients = typename Update::Coefficients;
  constexpr int reach = scheme::difference_reach;
  __shared__ scheme::Ripple<Update> u[filter_threads];
  __shared__ scheme::Ripple<Update> roughness[filter_threads];

  const auto& grid = a.grids[blockIdx.y];
  const auto thread = static_cast<int>(threadIdx.x);
  const int node = static_cast<int>(blockIdx.x) * filtered_nodes + thread - 2 * reach;
  const auto is_inside = [&](int halo) { return thread >= halo && thread < filter_threads - halo; };
  auto state = grid.template load<NodeState>(grid.states[a.current], node);
  if (filter_is_due(grid.filter_interval, a.steps_done)) {
    const auto coefficients = grid.template load<Coefficients>(grid.coefficients, node);
    const auto weights = scheme::filter_weights<Real>(
        grid.stencil, grid.wp_dt_squared.range(0, grid.nodes), grid.nodes, node);
    u[thread] = scheme::ripple_of(
        state, coefficients, weights,
        Update::wave(grid.template load<NodeState>(grid.states[a.current], node + 1).e,
                     grid.template load<Coefficients>(grid.coefficients, node + 1)));
    __syncthreads();
    if (is_inside(reach)) roughness[thread] = scheme::roughness_of(u + thread - reach, weights);
    __syncthreads();
    if (is_inside(2 * reach))
      scheme::filter(state, coefficients, weights, roughness + thread - reach);
  }
  if (is_inside(2 * reach)) grid.store(state, grid.states[1 - a.current], node);
}

template <class Update, int interior, int absorbing, int blocks = 1>
void add_tile_kernel(Kernels<typename Update::Real>& kernels) {
  kernels.nodes_per_thread.push_back({interior, absorbing});
  kernels.step.push_back(step_tiles<Update, interior, absorbing, blocks>);
}

template <class Update>
Kernels<typename Update::Real> kernels_of() {
  using Real = typename Update::Real;
  constexpr int state_numbers = scheme::numbers_in<scheme::NodeState<Update>, Real>;
  constexpr int coefficient_numbers = scheme::numbers_in<typename Update::Coefficients, Real>;
  Kernels<Real> kernels{Update::polarizations,
                        Update::instructions,
                        state_numbers,
                        coefficient_numbers,
                        {},
                        {},
                        prepare_grids<Update>,
                        filter_grids<Update>,
                        blend_density<Update>};

  // Thin threads spread one problem over the whole device.
  add_tile_kernel<Update, (Update::instructions < 10 ? 3 : 2), 2>(kernels);

  // Thick threads serve a batch. At least 45 of their 255 registers must stay free for arithmetic.
  // With fewer, the compiler puts each instruction directly after the one it depends on, and the
  // pipeline stalls. An absorbing node costs one more multiplication for each number of its state.
  constexpr int room = sizeof(Real) == 8 ? 104 : 200;
  constexpr int most = sizeof(Real) == 8 ? 19 : 32;
  constexpr int fitting = room / (state_numbers + coefficient_numbers);
  constexpr int thick = fitting < most ? fitting : most;
  add_tile_kernel<Update, thick,
                  thick * Update::instructions / (Update::instructions + state_numbers)>(kernels);

  // With multiprocessors to spare, one absorbing node a thread keeps up with thin interior warps.
  add_tile_kernel<Update, 2, 1>(kernels);

  // A short grid leaves much of a thick tile empty. These threads have half the registers. In
  // double precision a thick tile is short enough.
  constexpr int half = fitting < most ? (fitting - 1) / 2 : most / 2;
  if constexpr (sizeof(Real) == sizeof(float)) {
    add_tile_kernel<Update, half,
                    half * Update::instructions / (Update::instructions + state_numbers), 2>(
        kernels);
  }
  return kernels;
}

template <class Real>
Kernels<Real> kernels_for(UpdateKind kind) {
  return with_update<Real>(kind, [](auto update) { return kernels_of<decltype(update)>(); });
}

}  // namespace yeecho::fdtd::cuda
