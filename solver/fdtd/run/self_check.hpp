#pragma once

#include <memory>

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

/// The check of one run, in two parts. The first needs only the plan, so that a host can do it
/// while a device steps.
class SelfCheck {
 public:
  /// Solves what a receiver of tones should record, on the solving backend's threads. The plan and
  /// the backends must outlive it. A stop, or a plasma that is not valid, is kept for apply().
  SelfCheck(const Plan& plan, const CheckBackends& backends, const Progress& progress);
  SelfCheck(SelfCheck&&) noexcept;
  SelfCheck& operator=(SelfCheck&&) noexcept;
  ~SelfCheck();

  /// Gives a complete result its `verified_error`, and a warning with the cause if that is too
  /// large. If either part is stopped, the result counts as interrupted. Only this part steps,
  /// and it throws if the device fails.
  void apply(Result& result, const Progress& progress);

 private:
  class Work;
  std::unique_ptr<Work> work_;
};

/// Both parts of a SelfCheck.
void check_result(const Plan& plan, Result& result, const CheckBackends& backends,
                  const Progress& progress);

}  // namespace yeecho::fdtd
