#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "solver/backends/cuda/device.cuh"
#include "solver/backends/cuda/device_grid.cuh"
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
        fault_(stream, 1) {}

  [[nodiscard]] const Kernels<Real>& kernels() const { return kernels_; }

  /// Tiles these grids, unless it has already. As a batch shrinks, its tiles spread out.
  void arrange(const std::vector<DeviceGrid<Real>*>& grids) {
    if (grids == grids_) return;
    grids_ = grids;
    std::vector<Extent> extents;
    for (const auto* grid : grids) {
      extents.push_back(
          {static_cast<int>(grid->problem().cells), static_cast<int>(grid->problem().nodes())});
    }
    const TileCosts costs = device_.costs(kernels_);
    tiling_ = tile_batch(extents, shape_ ? *shape_ : fastest_shape(extents, costs), costs);
    if (tiling_.tiles.empty()) throw DeviceError("no tile shape suits " + device_.name());
    tiles_ = {stream_, tiling_.tiles};
    views_ = {stream_, grids.size()};
    // Four sets of letters for each tile, and a spare mailbox at either end.
    const std::size_t mailboxes = tiling_.shape.resident ? tiling_.tiles.size() + 2 : 0;
    mail_ = {stream_, mailboxes * 4 * kernels_.site_numbers * most_overlap};
    round_ = 0;
  }

  /// `ports[k]` belongs to the k-th of the arranged grids.
  void advance(std::int64_t steps_done, const std::vector<PortSignals>& ports) {
    const std::size_t stretch = ports.front().launched.size();
    upload(ports, stretch);
    for (auto* grid : grids_) grid->prepare();
    recorded_.poison();
    if (round_ == 0) {
      mail_.fill_with_zeros();
      fault_.fill_with_zeros();
      round_ = 1;
    }
    const int current = enqueue(steps_done, static_cast<int>(stretch));
    for (auto* grid : grids_) grid->settle(current);
    download(ports);
  }

 private:
  void upload(const std::vector<PortSignals>& ports, std::size_t stretch) {
    std::vector<GridView<Real>> views;
    for (auto* grid : grids_) views.push_back(grid->view());
    views_.upload(views);
    std::vector<std::span<const double>> rows;
    for (const PortSignals& port : ports) rows.push_back(port.launched);
    if (launched_.size() != ports.size() * stretch) {
      launched_ = {stream_, ports.size() * stretch};
      recorded_ = {stream_, ports.size() * stretch * kernels_.polarizations};
    }
    launched_.upload_rows(rows);
  }

  /// Returns which buffer of sites the kernels leave current.
  int enqueue(std::int64_t steps_done, int stretch) {
    const TileShape& shape = tiling_.shape;
    std::int64_t interval = 0;
    std::size_t most_nodes = 0;
    for (const auto* grid : grids_) {
      const std::int64_t own = grid->problem().filter_interval;
      if (own != 0 && (interval == 0 || own < interval)) interval = own;
      most_nodes = std::max(most_nodes, grid->problem().nodes());
    }

    int current = 0;
    for (int step = 0; step < stretch;) {
      const int wanted = shape.resident ? stretch - step : std::min(stretch - step, shape.overlap);
      const auto steps = static_cast<int>(steps_to_filter(interval, steps_done + step, wanted));
      int begin = 0;
      for (const int end : tiling_.wave_ends) {
        launch(kernels_.step[shape.kernel],
               {dim3(end - begin), static_cast<unsigned>(shape.warps * warp_size), shape.resident},
               stream_,
               StepArguments<Real>{views_.view(), tiles_.view(), launched_.view(), recorded_.span(),
                                   mail_.span(), fault_.span(), begin, shape.overlap, stretch, step,
                                   steps, current, round_});
        round_ += (steps - 1) / shape.overlap;
        begin = end;
      }
      current = 1 - current;
      step += steps;
      if (filter_is_due(interval, steps_done + step)) {
        launch(kernels_.filter, LaunchShape::covering(most_nodes, grids_.size()), stream_,
               FilterArguments<Real>{views_.view(), steps_done + step, current});
        current = 1 - current;
      }
    }
    if (round_ > 1U << 31) round_ = 0;  // Empty the mailboxes before the numbers repeat.
    return current;
  }

  void download(const std::vector<PortSignals>& ports) {
    std::vector<std::span<double>> rows;
    for (const PortSignals& port : ports) rows.insert(rows.end(), {port.ez, port.ey});
    recorded_.download_rows(rows);
    unsigned fault = 0;
    fault_.download({&fault, 1});
    if (fault != 0) {
      throw DeviceError("a tile on " + device_.name() +
                        " waited in vain for its neighbour; the GPU may be faulty");
    }
  }

  Kernels<Real> kernels_;
  const Device& device_;
  const Stream& stream_;
  std::optional<TileShape> shape_;
  std::vector<DeviceGrid<Real>*> grids_;
  Tiling tiling_;
  unsigned round_ = 0;  ///< The next exchange's number; 0 until the mailboxes are emptied.
  DeviceArray<Tile> tiles_;
  DeviceArray<GridView<Real>> views_;
  DeviceArray<Letter<Real>> mail_;
  DeviceArray<unsigned> fault_;
  DeviceArray<double> launched_;
  DeviceArray<double> recorded_;
};

}  // namespace yeecho::cuda
