#pragma once

#include "solver/core/progress.hpp"
#include "solver/fdtd/backends/backend.hpp"
#include "solver/fdtd/plan/plan.hpp"
#include "solver/frequency/backend.hpp"
#include "solver/signal/result.hpp"

namespace yeecho::fdtd {

/// What a check may use.
struct CheckBackends {
  const Backend& stepping;
  const frequency::Backend& solving;
};

/// Gives a complete result its `verified_error`, and a warning with the cause if that is too large.
/// If it is stopped, the result counts as interrupted.
void check_result(const Plan& plan, Result& result, const CheckBackends& backends,
                  const Progress& progress);

}  // namespace yeecho::fdtd
