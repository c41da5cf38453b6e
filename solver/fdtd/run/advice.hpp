#pragma once

#include <string>

#include "solver/fdtd/plan/plan.hpp"
#include "solver/signal/result.hpp"

namespace yeecho::fdtd {

/// The way out for a result that misses its tolerance. Its budget must have the grid's part.
std::string advice_for(const Plan& plan, const Result& result);

}  // namespace yeecho::fdtd
