#pragma once

#include <cuda_runtime.h>

#include <string>

#include "solver/model/errors.hpp"

namespace yeecho::cuda {

class DeviceError : public RunError {
 public:
  using RunError::RunError;
};

/// What a message says about the card.
struct Card {
  std::string name = "the GPU";
  int capability = 0;  ///< 90 for 9.0
};

/// The cause of an error and the way out, in a user's words.
std::string explain(cudaError_t error, const Card& card);

/// Throws DeviceError unless a call succeeded. Every call to the runtime goes through this.
void check(cudaError_t error, const char* doing);

}  // namespace yeecho::cuda
