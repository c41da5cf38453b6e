// Stands in for the backend in a build without the CUDA Toolkit.

#include "solver/core/errors.hpp"
#include "solver/fdtd/backends/cuda/cuda_backend.hpp"

namespace yeecho::fdtd {

std::unique_ptr<Backend> make_cuda_backend(const CudaOptions& /*options*/) {
  throw RunError(built_without_cuda());
}

std::vector<std::string> describe_gpus() { return {"GPU: none: " + built_without_cuda()}; }

}  // namespace yeecho::fdtd
