#pragma once

#include <atomic>
#include <future>
#include <span>

#include "solver/fdtd/run/self_check.hpp"

namespace yeecho::fdtd {

/// The self-checks of a batch that `backend` steps. The plans and the backend must outlive it.
class BatchCheck {
 public:
  /// While a GPU steps, the host is mostly idle. So it starts on what receivers should record.
  BatchCheck(std::vector<const Plan*> plans, const Backend& backend, int threads);
  BatchCheck(const BatchCheck&) = delete;
  BatchCheck& operator=(const BatchCheck&) = delete;
  ~BatchCheck() { is_abandoned_ = true; }

  /// SelfCheck::apply for each case. A static pulse that agrees with its plan's exact reflection
  /// needs no more than that comparison.
  void apply(std::span<Result> results, const Progress& progress);

 private:
  using Checks = std::vector<std::optional<SelfCheck>>;

  Checks wait_for_early(bool is_needed, const Progress& progress);

  std::vector<const Plan*> plans_;
  const Backend& backend_;
  int threads_;
  std::unique_ptr<frequency::Backend> solving_;
  std::atomic<bool> is_abandoned_ = false;
  std::future<Checks> early_;
};

}  // namespace yeecho::fdtd
