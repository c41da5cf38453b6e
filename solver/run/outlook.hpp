#pragma once

#include <string>
#include <vector>

#include "solver/run/plan.hpp"
#include "solver/run/schedule.hpp"

namespace yeecho {

/// "55 GHz", or "55 to 75 GHz".
std::string in_gigahertz(const Band& band);

/// What geometrical optics foresees that the user may not: frequencies that meet no cutoff or come
/// back too late, and an antenna that sits in plasma.
std::vector<std::string> outlook_warnings(const Plan& plan, const Timeline& timeline);

}  // namespace yeecho
