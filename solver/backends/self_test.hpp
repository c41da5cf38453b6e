#pragma once

#include "solver/backends/backend.hpp"

namespace yeecho {

/// Steps a small case of each cell type, several tiles long, and compares every field and the
/// received signal with the cpu backend's. Throws RunError if they differ.
void self_test(const Backend& backend);

}  // namespace yeecho
