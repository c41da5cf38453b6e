#pragma once

#include <string_view>
#include <vector>

#include "solver/interface/solver.hpp"

namespace yeecho {

/// The values that a result file would hold at `path`. Throws InputError if there are none.
std::vector<double> find_dataset(const CasePlan& plan, const Result& result, std::string_view path);

}  // namespace yeecho
