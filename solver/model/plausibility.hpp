#pragma once

#include <string>
#include <vector>

#include "solver/model/case.hpp"

namespace yeecho {

/// Looks for numbers in the wrong unit and says what was probably meant. What is only unlikely
/// gives a warning that starts with its key; what cannot be meant throws InputError.
std::vector<std::string> unit_warnings(const Case& spec, const PlasmaSamples& plasma);

}  // namespace yeecho
