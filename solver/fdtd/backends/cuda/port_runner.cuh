#pragma once
// Step blocks whose signals come from the host and go back to it.

#include <optional>
#include <stdexcept>
#include <utility>
#include <vector>

#include "solver/fdtd/backends/backend.hpp"
#include "solver/fdtd/backends/cuda/tile_runner.cuh"

namespace yeecho::fdtd::cuda {

/// The device buffers of one step block, apart from the grids. Their copies have a separate stream,
/// and so run during the kernels of the previous and the next step block.
template <class Real>
class StepBlockBuffers {
 public:
  StepBlockBuffers(const Stream& kernels, const Stream& copies, Waiting waiting)
      : kernels_(kernels), copies_(copies), stepped_(waiting) {}
  ~StepBlockBuffers() {
    if (!rows_.empty()) kernels_.drain();
  }
  StepBlockBuffers(const StepBlockBuffers&) = delete;
  StepBlockBuffers& operator=(const StepBlockBuffers&) = delete;

  /// Copies the inputs to the device. Returns kernel arguments with these buffers filled in.
  StepArguments<Real> upload(const std::vector<GridView<Real>>& views,
                             const std::vector<PortSignals>& ports, int polarizations) {
    if (!rows_.empty()) throw std::logic_error("more than two step blocks are under way");
    std::vector<std::span<const double>> sources;
    for (const PortSignals& port : ports) {
      sources.push_back(port.launched);
      rows_.insert(rows_.end(), {port.ez, port.ey});
    }
    const std::size_t steps = ports.front().ez.size();
    resize(views_, views.size());
    resize(launched_, views.back().source.first + views.back().source.count);
    resize(recorded_, ports.size() * steps * polarizations);
    const unsigned none[] = {0};
    if (resize(timed_out_, 1)) timed_out_.upload(none);
    views_.upload(views);
    launched_.upload_rows(sources);
    copies_.wait();
    // A fill is a kernel, and copies behind it would wait for room on the device.
    recorded_.fill_with_nan(kernels_);
    StepArguments<Real> arguments{};
    arguments.grids = views_.view();
    arguments.launched = launched_.view();
    arguments.recorded = recorded_.span();
    arguments.timed_out = timed_out_.span();
    arguments.step_block = static_cast<int>(steps);
    return arguments;
  }

  /// Call this after launching the step block's last kernel.
  void mark_launched() { stepped_.record(kernels_); }
  void wait() const { stepped_.wait(); }

  /// Fills in the ports' signals, after `wait`. False if a halo exchange timed out.
  [[nodiscard]] bool download() {
    recorded_.download_rows(std::exchange(rows_, {}));
    unsigned timed_out = 0;
    timed_out_.download({&timed_out, 1});
    return timed_out == 0;
  }

 private:
  template <class T>
  bool resize(DeviceArray<T>& array, std::size_t size) {
    if (array.size() == size) return false;
    array = {copies_, size};
    return true;
  }

  const Stream& kernels_;
  const Stream& copies_;
  Event stepped_;
  std::vector<std::span<double>> rows_;  ///< Empty unless a step block is under way.
  DeviceArray<GridView<Real>> views_;
  DeviceArray<double> launched_;
  DeviceArray<double> recorded_;
  DeviceArray<unsigned> timed_out_;
};

/// Steps grids of one UpdateKind, with up to two blocks under way.
template <class Real>
class PortRunner {
 public:
  PortRunner(UpdateKind kind, const Device& device, const Stream& stream,
             std::optional<TileShape> shape, Waiting waiting)
      : tiles_(kind, device, stream, shape),
        copies_(device),
        step_blocks_{{stream, copies_, waiting}, {stream, copies_, waiting}} {}

  [[nodiscard]] const Kernels<Real>& kernels() const { return tiles_.kernels(); }

  /// Cuts the grids into tiles ahead of their first block.
  void arrange(const std::vector<DeviceGrid<Real>*>& grids) { tiles_.arrange(grids); }

  /// `ports[k]` belongs to `grids[k]`.
  void start(std::int64_t steps_done, const std::vector<DeviceGrid<Real>*>& grids,
             const std::vector<PortSignals>& ports) {
    tiles_.arrange(grids);
    auto& buffers = step_blocks_[started_++ % 2];
    const auto views = tiles_.views([&](std::size_t k) { return ports[k].launched.size(); });
    auto arguments = buffers.upload(views, ports, kernels().polarizations);
    tiles_.begin_block(arguments);
    tiles_.enqueue(steps_done, arguments.step_block, arguments);
    tiles_.end_block(arguments);
    buffers.mark_launched();
  }

  /// Waits for the older block's kernels,
  void wait() const { step_blocks_[finished_ % 2].wait(); }

  /// and then fetches its signals.
  void finish() {
    if (!step_blocks_[finished_++ % 2].download()) tiles_.fail_timed_out();
  }

 private:
  TileRunner<Real> tiles_;
  Stream copies_;
  StepBlockBuffers<Real> step_blocks_[2];
  unsigned started_ = 0;
  unsigned finished_ = 0;
};

}  // namespace yeecho::fdtd::cuda
