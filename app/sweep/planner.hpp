#pragma once
// The plans of a sweep's cases.

#include <map>
#include <memory>
#include <mutex>

#include "app/sweep/preflight.hpp"

namespace yeecho {

/// Plans one case after another. It reads the config only once for a row of seeds.
class Planner {
 public:
  /// The config and the preflight must outlive it.
  Planner(const ConfigFile& file, const Preflight& preflight, Precision precision)
      : file_(file), preflight_(preflight), precision_(precision) {}

  /// Throws InputError.
  std::unique_ptr<const CasePlan> plan(std::size_t index);

 private:
  const ConfigFile& file_;
  const Preflight& preflight_;
  Precision precision_;
  Config config_;
  const EnsemblePlan* config_serves_ = nullptr;
};

/// The plans of the first cases, which the host makes while it waits for a GPU to start. Threads
/// may share it.
class EarlyPlans {
 public:
  /// Plans with copies of the planner, on so many threads, for as long as `wait` takes.
  void make_during(const std::function<void()>& wait, const Planner& planner,
                   const Preflight& preflight, std::size_t threads);

  /// Frees the plans of all other cases than these ascending ones.
  void keep_only(std::span<const std::size_t> cases);

  /// Null if there is none.
  std::unique_ptr<const CasePlan> take(std::size_t index);

 private:
  std::mutex mutex_;
  std::map<std::size_t, std::unique_ptr<const CasePlan>> plans_;
};

}  // namespace yeecho
