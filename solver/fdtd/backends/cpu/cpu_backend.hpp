#pragma once

#include <memory>
#include <optional>

#include "solver/fdtd/backends/backend.hpp"

namespace yeecho::fdtd {

/// Only the precision changes any bit of the result.
struct CpuOptions {
  Precision precision = Precision::double_precision;
  int threads = 1;
  VectorPath path = widest_vector_path();
  std::optional<int> round_steps = {};  ///< Between halo exchanges; automatic if unset.
};

std::unique_ptr<Backend> make_cpu_backend(const CpuOptions& options);

}  // namespace yeecho::fdtd
