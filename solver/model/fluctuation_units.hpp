#pragma once

#include <string>
#include <vector>

#include "solver/model/case.hpp"

namespace yeecho {

/// The part of unit_warnings() that looks at the fluctuations and the displacement.
std::vector<std::string> fluctuation_warnings(const Case& spec);

}  // namespace yeecho
