#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "solver/backends/cuda/device.cuh"
#include "solver/backends/cuda/device_grid.cuh"
#include "solver/backends/cuda/stretch_slot.cuh"
#include "solver/backends/filter_times.hpp"

namespace yeecho::cuda {

/// Steps the grids of one cell kind together.
template <class Real>
class TileRunner {
 public:
  TileRunner(CellKind kind, const Device& device, const Stream& stream,
             std::optional<TileShape> shape)
      : kernels_(kernels_for<Real>(kind)),
        device_(device),
        stream_(stream),
        shape_(shape),
        slots_{{stream, copies_}, {stream, copies_}} {}

  [[nodiscard]] const Kernels<Real>& kernels() const { return kernels_; }

  /// Tiles these grids, unless it has already. As a batch shrinks, its tiles spread out.
  void arrange(const std::vector<DeviceGrid<Real>*>& grids) {
    if (grids == grids_) return;
    grids_ = grids;
    std::vector<Extent> extents;
    extents.reserve(grids.size());
    for (const auto* grid : grids) {
      extents.push_back(
          {static_cast<int>(grid->problem().cells), static_cast<int>(grid->problem().nodes())});
    }
    const TileCosts costs = device_.costs(kernels_);
    tiling_ = tile_batch(extents, shape_ ? *shape_ : fastest_shape(extents, costs), costs);
    if (tiling_.tiles.empty()) throw DeviceError("no tile shape suits " + device_.name());
    tiles_ = {stream_, tiling_.tiles};
    // Four sets of letters for each tile, and a spare mailbox at either end.
    const std::size_t mailboxes = tiling_.shape.resident ? tiling_.tiles.size() + 2 : 0;
    mail_ = {stream_, mailboxes * 4 * kernels_.site_numbers * most_overlap};
    round_ = 0;
  }

  /// `ports[k]` belongs to the k-th of the arranged grids.
  void start(std::int64_t steps_done, const std::vector<PortSignals>& ports) {
    std::vector<GridView<Real>> views;
    views.reserve(grids_.size());
    for (auto* grid : grids_) views.push_back(grid->view());
    StretchSlot<Real>& slot = slots_[started_++ % 2];
    const StepArguments<Real> arguments = slot.open(views, ports, kernels_.polarizations);
    for (auto* grid : grids_) grid->prepare();
    if (round_ == 0) {
      mail_.fill_with_zeros();
      round_ = 1;
    }
    const int current = enqueue(steps_done, arguments);
    for (auto* grid : grids_) grid->settle(current);
    slot.close();
  }

  void finish() {
    if (slots_[finished_++ % 2].collect()) return;
    throw DeviceError("a tile on " + device_.name() +
                      " waited in vain for its neighbour; the GPU may be faulty");
  }

 private:
  /// Returns which buffer of sites the kernels leave current.
  int enqueue(std::int64_t steps_done, StepArguments<Real> a) {
    const TileShape& shape = tiling_.shape;
    std::int64_t interval = 0;
    std::size_t most_nodes = 0;
    for (const auto* grid : grids_) {
      const std::int64_t own = grid->problem().filter_interval;
      if (own != 0 && (interval == 0 || own < interval)) interval = own;
      most_nodes = std::max(most_nodes, grid->problem().nodes());
    }

    a.tiles = tiles_.view();
    a.mail = mail_.span();
    a.overlap = shape.overlap;
    while (a.first_step < a.stretch) {
      const int left = a.stretch - a.first_step;
      a.steps = static_cast<int>(steps_to_filter(
          interval, steps_done, shape.resident ? left : std::min(left, shape.overlap)));
      a.first_tile = 0;
      for (const int end : tiling_.wave_ends) {
        a.first_round = round_;
        launch(kernels_.step[shape.kernel],
               {dim3(end - a.first_tile), static_cast<unsigned>(shape.warps * warp_size),
                shape.resident},
               stream_, a);
        round_ += (a.steps - 1) / shape.overlap;
        a.first_tile = end;
      }
      a.current = 1 - a.current;
      a.first_step += a.steps;
      steps_done += a.steps;
      if (filter_is_due(interval, steps_done)) {
        launch(kernels_.filter, LaunchShape::covering(most_nodes, grids_.size()), stream_,
               FilterArguments<Real>{a.grids, steps_done, a.current});
        a.current = 1 - a.current;
      }
    }
    if (round_ > 1U << 31) round_ = 0;  // Empty the mailboxes before the numbers repeat.
    return a.current;
  }

  Kernels<Real> kernels_;
  const Device& device_;
  const Stream& stream_;
  std::optional<TileShape> shape_;
  std::vector<DeviceGrid<Real>*> grids_;
  Tiling tiling_;
  unsigned round_ = 0;  ///< The next exchange's number; 0 until the mailboxes are emptied.
  DeviceArray<Tile> tiles_;
  DeviceArray<Letter<Real>> mail_;
  Stream copies_;
  StretchSlot<Real> slots_[2];
  unsigned started_ = 0;
  unsigned finished_ = 0;
};

}  // namespace yeecho::cuda
