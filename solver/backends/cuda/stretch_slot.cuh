#pragma once

#include <vector>

#include "solver/backends/cuda/kernels.cuh"

namespace yeecho::cuda {

/// What the kernels of one stretch read and write besides the grids. Its copies have a stream of
/// their own, and so pass beside the kernels of the stretch before and the one after.
template <class Real>
class StretchSlot {
 public:
  StretchSlot(const Stream& kernels, const Stream& copies) : kernels_(kernels), copies_(copies) {}
  ~StretchSlot() {
    // After an error, kernels may still be using the memory that is about to be freed.
    if (!rows_.empty()) cudaStreamSynchronize(kernels_.get());
  }
  StretchSlot(const StretchSlot&) = delete;
  StretchSlot& operator=(const StretchSlot&) = delete;

  /// Returns the arguments that it can fill in, once they are on the device.
  StepArguments<Real> open(const std::vector<GridView<Real>>& views,
                           const std::vector<PortSignals>& ports, int polarizations) {
    if (!rows_.empty()) throw std::logic_error("more than two stretches are under way");
    std::vector<std::span<const double>> sources;
    for (const PortSignals& port : ports) {
      sources.push_back(port.launched);
      rows_.insert(rows_.end(), {port.ez, port.ey});
    }
    const std::size_t stretch = ports.front().launched.size();
    resize(views_, views.size());
    resize(launched_, ports.size() * stretch);
    resize(recorded_, ports.size() * stretch * polarizations);
    if (resize(fault_, 1)) fault_.fill_with_zeros();
    recorded_.poison();
    views_.upload(views);
    launched_.upload_rows(sources);
    copies_.wait();
    StepArguments<Real> arguments{};
    arguments.grids = views_.view();
    arguments.launched = launched_.view();
    arguments.recorded = recorded_.span();
    arguments.fault = fault_.span();
    arguments.stretch = static_cast<int>(stretch);
    return arguments;
  }

  /// Its last kernel has been launched.
  void close() { stepped_.record(kernels_); }

  /// Waits for its kernels, and fills in the ports' signals. False if a tile gave up waiting.
  [[nodiscard]] bool collect() {
    stepped_.wait();
    recorded_.download_rows(std::exchange(rows_, {}));
    unsigned fault = 0;
    fault_.download({&fault, 1});
    return fault == 0;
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
  std::vector<std::span<double>> rows_;  ///< Empty unless a stretch is under way.
  DeviceArray<GridView<Real>> views_;
  DeviceArray<double> launched_;
  DeviceArray<double> recorded_;
  DeviceArray<unsigned> fault_;
};

}  // namespace yeecho::cuda
