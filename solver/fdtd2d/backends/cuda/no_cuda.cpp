// Stands in for the backend in a build without the CUDA Toolkit.

#include "solver/fdtd2d/backends/backend.hpp"

namespace yeecho::fdtd2d {

std::unique_ptr<Backend> make_cuda_backend(int /*device*/) { throw RunError(built_without_cuda()); }

}  // namespace yeecho::fdtd2d
