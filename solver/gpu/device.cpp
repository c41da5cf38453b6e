#include "solver/gpu/device.cuh"

#include <fmt/format.h>

#include <cstdint>
#include <limits>

#include "solver/core/callers_gpu.hpp"

namespace yeecho::gpu {

int count_devices() {
  int count = 0;
  const cudaError_t error = cudaGetDeviceCount(&count);
  if (error != cudaSuccess) throw DeviceError(explain(error, {}));
  if (count == 0) throw DeviceError(explain(cudaErrorNoDevice, {}));
  return count;
}

Device::Device(int index, const void* kernel) : index_(index) {
  const int count = count_devices();
  if (index >= count) {
    throw DeviceError(
        fmt::format("there is no GPU {}: {} visible, numbered from 0; `yeecho devices` lists them",
                    index, count == 1 ? "one is" : fmt::format("{} are", count)));
  }
  select();
  check(cudaGetDeviceProperties(&properties_, index), "reading its properties");
  check(
      cudaDeviceGetAttribute(&double_slowdown_, cudaDevAttrSingleToDoublePrecisionPerfRatio, index),
      "reading its properties");
  if (!properties_.cooperativeLaunch || !properties_.memoryPoolsSupported) {
    throw DeviceError(
        fmt::format("{} offers no cooperative launch or no memory pool, which the kernels need; "
                    "use --backend cpu",
                    name()));
  }

  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, kernel), "loading the kernels");

  // The pool keeps freed memory for the next batch. Releasing the memory would stall the device.
  auto keep_all = std::numeric_limits<std::uint64_t>::max();
  cudaMemPoolProps where{};
  where.allocType = cudaMemAllocationTypePinned;
  where.location.type = cudaMemLocationTypeDevice;
  where.location.id = index;
  cudaMemPool_t made = nullptr;
  check(cudaMemPoolCreate(&made, &where), "setting up memory");
  pool_.reset(made);
  check(cudaMemPoolSetAttribute(made, cudaMemPoolAttrReleaseThreshold, &keep_all),
        "setting up memory");
}

void Device::select() const {
  remember_callers_gpu();
  check(cudaSetDevice(index_), "selecting it");
}

std::string Device::description() const {
  return fmt::format("{}, compute capability {}.{}, {} multiprocessors, {:.0f} GiB", name(),
                     properties_.major, properties_.minor, properties_.multiProcessorCount,
                     static_cast<double>(properties_.totalGlobalMem) / (1 << 30));
}

std::size_t Device::free_bytes() const {
  select();
  std::size_t free = 0;
  std::size_t total = 0;
  std::uint64_t reserved = 0;
  std::uint64_t used = 0;
  const char* doing = "asking for its free memory";
  check(cudaMemGetInfo(&free, &total), doing);
  check(cudaMemPoolGetAttribute(pool(), cudaMemPoolAttrUsedMemCurrent, &used), doing);
  check(cudaMemPoolGetAttribute(pool(), cudaMemPoolAttrReservedMemCurrent, &reserved), doing);
  return free + (reserved > used ? reserved - used : 0);
}

int Device::occupancy(const void* kernel, int threads) const {
  const std::scoped_lock lock(mutex_);
  const std::pair key{kernel, threads};
  if (const auto known = occupancies_.find(key); known != occupancies_.end()) return known->second;
  select();
  int blocks = 0;
  check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, threads, 0),
        "sizing the tiles");
  return occupancies_[key] = blocks;
}

}  // namespace yeecho::gpu
