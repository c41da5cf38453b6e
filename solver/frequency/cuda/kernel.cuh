#pragma once

#include <cstddef>

#include "solver/frequency/kernel/wave.hpp"
#include "solver/gpu/device_array.cuh"

namespace yeecho::frequency {

/// Where the plasma of one thread's wave lies among that of all batches.
struct ThreadWork {
  std::size_t first_point;
  std::size_t first_density;
  int last_point;
  Stride stride;
  double fineness;
};

struct KernelArguments {
  gpu::DeviceSpan<const MeshPoint> points;
  gpu::DeviceSpan<const double> densities;
  gpu::DeviceSpan<const PlaneWave> waves;
  gpu::DeviceSpan<const ThreadWork> work;
  gpu::DeviceSpan<Outcome> outcomes;
};

using Kernel = void (*)(KernelArguments);

Kernel kernel_for(Model model);

}  // namespace yeecho::frequency
