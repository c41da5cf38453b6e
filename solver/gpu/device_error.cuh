#pragma once

#include <cuda_runtime.h>

#include <string>

#include "solver/core/errors.hpp"

namespace yeecho::gpu {

using yeecho::DeviceError;

/// The GPU, as an error message names it.
struct Card {
  std::string name = "the GPU";
  int capability = 0;  ///< 90 for 9.0
};

/// The cause of an error and the way out, in a user's words.
std::string explain(cudaError_t error, const Card& card);

/// Throws DeviceError unless a call succeeded. Every call to the runtime goes through this.
void check(cudaError_t error, const char* doing);

}  // namespace yeecho::gpu
