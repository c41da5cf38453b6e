#include "app/sweep/planner.hpp"

#include <algorithm>
#include <atomic>
#include <thread>

#include "io/config/planning.hpp"
#include "solver/core/threads.hpp"

namespace yeecho {

std::unique_ptr<const CasePlan> Planner::plan(std::size_t index) {
  const EnsemblePlan* ensemble = preflight_.cases[index].ensemble.get();
  const std::vector<std::uint64_t>& seeds = preflight_.seeds[index];
  if (ensemble != nullptr && ensemble == config_serves_ && !seeds.empty()) {
    set_seeds(config_.experiment, seeds);
  } else {
    config_ = file_.at(index, WithText::no);
    config_serves_ = seeds.empty() ? nullptr : ensemble;
  }
  if (ensemble != nullptr) {
    config_.numerics = ensemble->numerics;
    config_.hot = ensemble->hot;
    config_.ensemble = ensemble->first_case;
  }
  return plan_case(config_, precision_);
}

void EarlyPlans::make_during(const std::function<void()>& wait, const Planner& planner,
                             const Preflight& preflight, std::size_t threads) {
  std::size_t count = 0;
  for (double bytes = 0; count < preflight.cases.size(); ++count) {
    bytes += preflight.cases[count].memory_bytes;
    // A plan that waits holds about half of what its case will need.
    if (bytes / 2 > memory_budget / 3) break;
  }
  std::atomic<std::size_t> next = 0;
  const auto work = [&](const std::stop_token& stop) {
    try {
      Planner own = planner;
      for (std::size_t index = next++; index < count && !stop.stop_requested(); index = next++) {
        auto plan = own.plan(index);
        const std::scoped_lock lock(mutex_);
        plans_[index] = std::move(plan);
      }
    } catch (const std::exception&) {
      return;  // The sweep meets the same when it plans that case, and reports it.
    }
  };
  std::vector<std::jthread> helpers(std::min(threads, count));
  for (std::jthread& helper : helpers) helper = starting_thread([&] { return std::jthread(work); });
  wait();
  for (std::jthread& helper : helpers) helper.request_stop();
}

void EarlyPlans::keep_only(std::span<const std::size_t> cases) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(plans_,
                [&](const auto& entry) { return !std::ranges::binary_search(cases, entry.first); });
}

std::unique_ptr<const CasePlan> EarlyPlans::take(std::size_t index) {
  const std::scoped_lock lock(mutex_);
  auto entry = plans_.extract(index);
  return entry ? std::move(entry.mapped()) : nullptr;
}

}  // namespace yeecho
