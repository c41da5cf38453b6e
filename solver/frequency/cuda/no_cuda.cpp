// Stands in for the backend in a build without the CUDA Toolkit.

#include "solver/frequency/backend.hpp"

namespace yeecho::frequency {

std::unique_ptr<Backend> make_cuda_backend(int /*threads*/, int /*device*/) {
  throw RunError(built_without_cuda());
}

}  // namespace yeecho::frequency
