#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <vector>

#include "solver/fdtd/backends/cuda/device_grid.cuh"
#include "solver/fdtd/backends/filter_times.hpp"
#include "solver/gpu/device.cuh"

namespace yeecho::fdtd::cuda {

inline Extent extent_of(const ProblemSize& size) {
  return {static_cast<int>(size.cells), static_cast<int>(size.nodes)};
}

template <class Real>
TileCosts tile_costs(const Device& device, const Kernels<Real>& kernels,
                     std::optional<TileShape> only_shape) {
  // A scheduler starts one single-precision instruction of a warp in each cycle, at best.
  const double cycles = sizeof(Real) == sizeof(float) ? 1 : device.double_slowdown();
  return {device.multiprocessors(),
          kernels.nodes_per_thread,
          kernels.instructions * cycles,
          1 + static_cast<double>(kernels.state_numbers) / kernels.instructions,
          [&device, &kernels](const TileShape& shape) {
            return device.occupancy(reinterpret_cast<const void*>(kernels.step.at(shape.kernel)),
                                    shape.warps * warp_size);
          },
          only_shape};
}

/// How many problems of this size fill the device.
template <class Real>
std::size_t batch_size_on(const Device& device, const ProblemSize& size,
                          std::optional<TileShape> shape) {
  const auto kernels = kernels_for<Real>(UpdateKind(size));
  return best_batch_size(extent_of(size), tile_costs(device, kernels, shape));
}

/// The fraction of one launch that each of these problems takes.
template <class Real>
std::vector<double> loads_on(const Device& device, std::span<const ProblemSize> sizes,
                             std::optional<TileShape> shape) {
  std::map<UpdateKind, std::vector<std::size_t>> places;
  for (std::size_t k = 0; k < sizes.size(); ++k) places[UpdateKind(sizes[k])].push_back(k);
  std::vector<double> all(sizes.size());
  for (const auto& [kind, own] : places) {
    std::vector<Extent> extents(own.size());
    std::ranges::transform(own, extents.begin(),
                           [&](std::size_t k) { return extent_of(sizes[k]); });
    const auto kernels = kernels_for<Real>(kind);
    const std::vector<double> found = launch_fractions(extents, tile_costs(device, kernels, shape));
    for (std::size_t k = 0; k < own.size(); ++k) all[own[k]] = found[k];
  }
  return all;
}

/// Launches the kernels that step together some grids of one UpdateKind.
template <class Real>
class TileRunner {
 public:
  TileRunner(UpdateKind kind, const Device& device, const Stream& stream,
             std::optional<TileShape> shape)
      : kernels_(kernels_for<Real>(kind)), device_(device), stream_(stream), shape_(shape) {}

  [[nodiscard]] const Kernels<Real>& kernels() const { return kernels_; }

  /// Takes the next batch, and cuts it into tiles if its sizes have changed. A smaller batch gets
  /// more tiles a grid.
  void arrange(const std::vector<DeviceGrid<Real>*>& grids) {
    grids_ = grids;
    std::vector<Extent> extents;
    extents.reserve(grids.size());
    for (const auto* grid : grids) extents.push_back(extent_of(grid->problem().size()));
    if (extents == extents_) return;
    const TileCosts costs = tile_costs(device_, kernels_, shape_);
    Tiling next = tile_batch(extents, fastest_shape(extents, costs), costs);
    if (!tiling_.tiles.empty()) stream_.wait();  // Their upload may still be under way.
    tiling_ = std::move(next);
    if (tiling_.tiles.empty()) throw DeviceError("no tile shape suits " + device_.name());
    tiles_ = {stream_, tiling_.tiles};
    // A tile's buffer holds four messages: two sides, two parities. Each end has a spare buffer.
    const std::size_t buffers = tiling_.shape.resident ? tiling_.tiles.size() + 2 : 0;
    exchange_buffers_ = {stream_, buffers * 4 * kernels_.state_numbers * most_halo};
    round_ = 0;
    extents_ = std::move(extents);
  }

  /// The grids' launched fields lie end to end, and grid k has `launched_steps(k)` values.
  template <class Steps>
  [[nodiscard]] std::vector<GridView<Real>> views(const Steps& launched_steps) const {
    std::vector<GridView<Real>> views;
    views.reserve(grids_.size());
    Part source;
    for (auto* grid : grids_) {
      source = {source.first + source.count, launched_steps(views.size())};
      views.push_back(grid->view(source));
    }
    return views;
  }

  /// A thread for each node of each grid.
  [[nodiscard]] LaunchShape covering_nodes(unsigned nodes_per_block = 128,
                                           unsigned threads = 128) const {
    const int most = std::ranges::max(extents_, {}, &Extent::nodes).nodes;
    return {LaunchShape::covering(most, grids_.size(), nodes_per_block).blocks, threads};
  }

  /// Call this before a step block's first `enqueue`,
  void begin_block(const StepArguments<Real>& a) {
    if (std::ranges::count_if(grids_, &DeviceGrid<Real>::take_preparation) > 0)
      launch(kernels_.prepare, covering_nodes(), stream_, PrepareArguments<Real>{a.grids});
    if (round_ > 1U << 31) round_ = 0;  // Clear the exchange buffers before tags repeat.
    if (round_ != 0) return;
    exchange_buffers_.fill_with_zeros();
    round_ = 1;
  }

  /// and this after its last.
  void end_block(const StepArguments<Real>& a) {
    for (auto* grid : grids_) grid->set_current(a.current);
  }

  /// Launches a step block's kernels from `a.first_step` up to `end`, and moves `a` on. The grids
  /// had taken `steps_before` steps when the block began.
  void enqueue(std::int64_t steps_before, int end, StepArguments<Real>& a) {
    const TileShape& shape = tiling_.shape;
    std::int64_t interval = 0;
    for (const auto* grid : grids_) interval = shorter_interval(interval, grid->filter_interval());

    a.tiles = tiles_.view();
    a.exchange_buffers = exchange_buffers_.span();
    a.halo = shape.halo;
    while (a.first_step < end) {
      const int left = end - a.first_step;
      a.steps =
          static_cast<int>(steps_to_filter(interval, steps_before + a.first_step,
                                           shape.resident ? left : std::min(left, shape.halo)));
      a.first_tile = 0;
      for (const int last : tiling_.launch_ends) {
        a.first_round = round_;
        launch(kernels_.step[shape.kernel],
               {dim3(last - a.first_tile), static_cast<unsigned>(shape.warps * warp_size),
                shape.resident},
               stream_, a);
        round_ += (a.steps - 1) / shape.halo;
        a.first_tile = last;
      }
      a.current = 1 - a.current;
      a.first_step += a.steps;
      if (const std::int64_t done = steps_before + a.first_step; filter_is_due(interval, done)) {
        launch(kernels_.filter, covering_nodes(filtered_nodes, filter_threads), stream_,
               FilterArguments<Real>{a.grids, done, a.current});
        a.current = 1 - a.current;
      }
    }
  }

  [[noreturn]] void fail_timed_out() const {
    throw DeviceError("a tile on " + device_.name() +
                      " timed out in a halo exchange; the GPU may be faulty");
  }

 private:
  Kernels<Real> kernels_;
  const Device& device_;
  const Stream& stream_;
  std::optional<TileShape> shape_;
  std::vector<DeviceGrid<Real>*> grids_;
  std::vector<Extent> extents_;
  Tiling tiling_;
  unsigned round_ = 0;  ///< The next exchange's tag; 0 until the buffers are cleared.
  DeviceArray<Tile> tiles_;
  DeviceArray<TaggedValue<Real>> exchange_buffers_;
};

}  // namespace yeecho::fdtd::cuda
