#pragma once

#include <vector>

#include "solver/fdtd/plan/plan.hpp"
#include "solver/signal/signals.hpp"

namespace yeecho::fdtd {

/// Rising frequencies at which a pulse's reflection is wrong because its record is too short, in a
/// static plasma. They are the few with the largest errors. The record's own end cannot tell: it
/// may lie between two bursts, and a trapped wave leaks out too faintly.
std::vector<double> unfinished_frequencies(const Plan& plan, const Reflection& reflection);

}  // namespace yeecho::fdtd
