#pragma once
// The small kernels, and the choice of tile kernels for each cell type. One file includes this for
// each precision, so that they compile side by side.

#include "solver/backends/cuda/tile_kernel.cuh"
#include "solver/backends/filter_times.hpp"
#include "solver/scheme/filter.hpp"

namespace yeecho::cuda {

template <class Cell>
__global__ void prepare_media(const GridView<typename Cell::Real> grid) {
  const auto node = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (node >= grid.nodes) return;
  grid.store(scheme::medium_of<Cell>(grid.stencil, grid.plasma_at(node)), grid.media, node);
}

/// Takes every grid's sites to its other buffer, and filters those that are due on the way.
template <class Cell>
__global__ void filter_grids(const FilterArguments<typename Cell::Real> a) {
  using Site = scheme::Site<Cell>;
  using Medium = typename Cell::Medium;
  const auto& grid = a.grids[blockIdx.y];
  const auto node = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  const auto site_at = [&](int at) { return grid.template load<Site>(grid.sites[a.current], at); };
  const auto medium_at = [&](int at) { return grid.template load<Medium>(grid.media, at); };
  Site site = site_at(node);
  if (filter_is_due(grid.filter_interval, a.steps_done)) {
    constexpr int reach = scheme::filter_reach;
    scheme::Ripple<typename Cell::Real> near[2 * reach + 1];
#pragma unroll
    for (int away = -reach; away <= reach; ++away) {
      const int at = node + away;
      if (at <= 0 || at + 1 >= grid.nodes) continue;
      near[reach + away] =
          scheme::ripple_of(site_at(at), medium_at(at), grid.stencil, grid.plasma[at]);
    }
    scheme::filter(site, medium_at(node), near + reach);
  }
  grid.store(site, grid.sites[1 - a.current], node);
}

template <class Cell, int plain, int absorbing>
void add_load(Kernels<typename Cell::Real>& kernels) {
  kernels.loads.push_back({plain, absorbing});
  kernels.step.push_back(step_tiles<Cell, plain, absorbing>);
}

template <class Cell>
Kernels<typename Cell::Real> kernels_of() {
  using Real = typename Cell::Real;
  constexpr int site = scheme::numbers_in<scheme::Site<Cell>, Real>;
  constexpr int medium = scheme::numbers_in<typename Cell::Medium, Real>;
  Kernels<Real> kernels{Cell::polarizations, Cell::instructions, site, medium, {}, {},
                        prepare_media<Cell>, filter_grids<Cell>};

  // Thin threads spread one case over the whole device.
  add_load<Cell, (Cell::instructions < 10 ? 3 : 2), 2>(kernels);

  // Full threads serve a batch. With less than 45 of their 255 registers left for the work itself,
  // the compiler puts each instruction right behind the one that it waits for. An absorbing node
  // costs a multiplication for each number of its site.
  constexpr int room = sizeof(Real) == 8 ? 104 : 200;
  constexpr int most = sizeof(Real) == 8 ? 19 : 32;
  constexpr int full = room / (site + medium) < most ? room / (site + medium) : most;
  add_load<Cell, full, full * Cell::instructions / (Cell::instructions + site)>(kernels);

  // If there are multiprocessors to spare, a thinner absorber keeps up with the thin plain warps.
  add_load<Cell, 2, 1>(kernels);
  return kernels;
}

template <class Real>
Kernels<Real> kernels_for(CellKind kind) {
  return with_cell<Real>(kind, [](auto cell) { return kernels_of<decltype(cell)>(); });
}

}  // namespace yeecho::cuda
