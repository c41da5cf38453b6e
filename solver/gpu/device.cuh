#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <type_traits>
#include <utility>

#include "solver/gpu/device_error.cuh"

namespace yeecho::gpu {

/// A GPU that this build can use. Threads may share it.
class Device {
 public:
  /// Throws DeviceError if there is no such GPU, if it lacks a feature that the kernels need, or if
  /// this build has no code of `kernel` for it.
  Device(int index, const void* kernel);
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;

  /// Makes this the calling thread's current device.
  void select() const;

  /// It is not the GPU's default pool, which belongs to the program that calls the library.
  [[nodiscard]] cudaMemPool_t pool() const { return pool_.get(); }

  [[nodiscard]] std::string name() const { return properties_.name; }
  [[nodiscard]] std::string description() const;
  [[nodiscard]] std::size_t free_bytes() const;

  [[nodiscard]] int multiprocessors() const { return properties_.multiProcessorCount; }
  /// How many times slower the device is in double precision than in single.
  [[nodiscard]] int double_slowdown() const { return double_slowdown_; }
  /// How many blocks of `threads` threads of a kernel fit on one multiprocessor.
  [[nodiscard]] int occupancy(const void* kernel, int threads) const;

 private:
  struct DestroyPool {
    void operator()(cudaMemPool_t pool) const { cudaMemPoolDestroy(pool); }
  };

  int index_;
  cudaDeviceProp properties_{};
  int double_slowdown_ = 1;
  std::unique_ptr<std::remove_pointer_t<cudaMemPool_t>, DestroyPool> pool_;
  mutable std::mutex mutex_;
  mutable std::map<std::pair<const void*, int>, int> occupancies_;
};

/// The number of visible GPUs. Throws DeviceError if there is none.
int count_devices();

}  // namespace yeecho::gpu
