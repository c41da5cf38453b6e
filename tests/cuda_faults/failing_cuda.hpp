#pragma once

#include <cuda_runtime.h>

namespace yeecho::tests {

/// The CUDA runtime as this program sees it: the real one, with one call that fails.
struct FailingCuda {
  int failing_call = 0;  ///< Counted from 1.
  cudaError_t error = cudaErrorUnknown;
  int calls = 0;
  int held = 0;  ///< Allocations and streams that have not been given back.
};

extern FailingCuda failing_cuda;

}  // namespace yeecho::tests
