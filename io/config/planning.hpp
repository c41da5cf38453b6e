#pragma once

#include "io/config/config.hpp"

namespace yeecho {

/// Checks the config's units, and has its solver plan it. The plan's warnings start with the
/// config's own. Throws InputError, naming the key.
std::unique_ptr<const CasePlan> plan_case(const Config& config,
                                          Precision precision = Precision::double_precision);

}  // namespace yeecho
