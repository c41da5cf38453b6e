#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "solver/backends/backend.hpp"

namespace yeecho {

enum class VectorPath { portable, avx2, avx512 };

/// The paths that this processor can run, the fastest last.
std::vector<VectorPath> usable_vector_paths();
std::string name_of(VectorPath path);

/// None of these but the precision changes a bit of the result.
struct CpuOptions {
  Precision precision = Precision::double_precision;
  int threads = 1;
  VectorPath path = usable_vector_paths().back();
  std::optional<int> round_steps = std::nullopt;  ///< By default it suits the grid.
};

std::unique_ptr<Backend> make_cpu_backend(const CpuOptions& options);

}  // namespace yeecho
