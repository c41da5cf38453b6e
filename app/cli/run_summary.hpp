#pragma once

#include "app/cli/console.hpp"
#include "solver/interface/solver.hpp"

namespace yeecho {

/// What `yeecho run` prints of a complete run.
void summarise(const CasePlan& plan, const Result& result, const Engine& engine,
               const Console& console);

/// The line that both `run` and `check` print for a source of tones. `more` ends it.
void describe_receiver(const CasePlan& plan, const std::string& more, const Console& console);

}  // namespace yeecho
