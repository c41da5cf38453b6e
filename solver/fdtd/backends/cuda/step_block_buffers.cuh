#pragma once

#include <stdexcept>
#include <utility>
#include <vector>

#include "solver/fdtd/backends/cuda/kernels.cuh"

namespace yeecho::fdtd::cuda {

/// The device buffers of one step block, apart from the grids. Their copies have a separate stream,
/// and so run during the kernels of the previous and the next step block.
template <class Real>
class StepBlockBuffers {
 public:
  StepBlockBuffers(const Stream& kernels, const Stream& copies)
      : kernels_(kernels), copies_(copies) {}
  ~StepBlockBuffers() {
    // After an error, kernels may still be using the memory that is about to be freed.
    if (!rows_.empty()) cudaStreamSynchronize(kernels_.get());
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
    const std::size_t steps = ports.front().launched.size();
    resize(views_, views.size());
    resize(launched_, ports.size() * steps);
    resize(recorded_, ports.size() * steps * polarizations);
    if (resize(timed_out_, 1)) timed_out_.fill_with_zeros();
    recorded_.fill_with_nan();
    views_.upload(views);
    launched_.upload_rows(sources);
    copies_.wait();
    StepArguments<Real> arguments{};
    arguments.grids = views_.view();
    arguments.launched = launched_.view();
    arguments.recorded = recorded_.span();
    arguments.timed_out = timed_out_.span();
    arguments.step_block = static_cast<int>(steps);
    return arguments;
  }

  /// Call this after launching the step block's last kernel.
  void mark_launched() { stepped().record(kernels_); }

  /// Waits for the kernels, and fills in the ports' signals. False if a halo exchange timed out.
  [[nodiscard]] bool download() {
    stepped().wait();
    recorded_.download_rows(std::exchange(rows_, {}));
    unsigned timed_out = 0;
    timed_out_.download({&timed_out, 1});
    return timed_out == 0;
  }

 private:
  /// A batch belongs to a sweep, whose other threads have work for the core.
  Event& stepped() { return views_.size() > 1 ? batch_stepped_ : case_stepped_; }

  template <class T>
  bool resize(DeviceArray<T>& array, std::size_t size) {
    if (array.size() == size) return false;
    array = {copies_, size};
    return true;
  }

  const Stream& kernels_;
  const Stream& copies_;
  Event case_stepped_{gpu::Waiting::spin};
  Event batch_stepped_{gpu::Waiting::sleep};
  std::vector<std::span<double>> rows_;  ///< Empty unless a step block is under way.
  DeviceArray<GridView<Real>> views_;
  DeviceArray<double> launched_;
  DeviceArray<double> recorded_;
  DeviceArray<unsigned> timed_out_;
};

}  // namespace yeecho::fdtd::cuda
