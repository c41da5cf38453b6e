#pragma once

#include <map>
#include <mutex>
#include <string>
#include <utility>

#include "solver/backends/cuda/kernels.cuh"

namespace yeecho::cuda {

/// A GPU that this build can use. Threads may share it.
class Device {
 public:
  /// Throws DeviceError if there is no such GPU, or it lacks what the kernels need.
  explicit Device(int index);
  /// Gives the pool's spare memory back.
  ~Device();
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;

  /// Makes it the calling thread's device.
  void select() const;

  [[nodiscard]] std::string name() const { return properties_.name; }
  [[nodiscard]] std::string description() const;
  [[nodiscard]] std::size_t free_bytes() const;

  template <class Real>
  [[nodiscard]] TileCosts costs(const Kernels<Real>& kernels) const {
    // A scheduler starts one single-precision instruction of a warp in each cycle, at best.
    const double cycles = sizeof(Real) == sizeof(float) ? 1 : double_slowdown_;
    return {properties_.multiProcessorCount, kernels.loads, kernels.instructions * cycles,
            1 + static_cast<double>(kernels.site_numbers) / kernels.instructions,
            [this, &kernels](const TileShape& shape) {
              return occupancy(reinterpret_cast<const void*>(kernels.step.at(shape.kernel)),
                               shape.warps * warp_size);
            }};
  }

 private:
  int occupancy(const void* kernel, int threads) const;

  int index_;
  cudaDeviceProp properties_{};
  int double_slowdown_ = 1;
  cudaMemPool_t pool_ = nullptr;
  mutable std::mutex mutex_;
  mutable std::map<std::pair<const void*, int>, int> occupancies_;
};

/// Throws DeviceError if there is none.
int count_devices();

}  // namespace yeecho::cuda
