#pragma once

#include <atomic>
#include <functional>
#include <thread>
#include <vector>

namespace yeecho::cpu {

/// Threads that work on one task together, the caller among them.
class Team {
 public:
  explicit Team(int size);
  ~Team();
  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;

  [[nodiscard]] int size() const { return size_; }

  /// Calls `task(member)` on every member, and returns when all have. The task must not throw.
  void run(const std::function<void(int)>& task);

  /// Returns when every member has called it. It spins, for a round takes some tens of
  /// microseconds, which is about what waking a sleeping thread costs.
  void meet();

 private:
  int size_;
  const std::function<void(int)>* task_ = nullptr;
  std::atomic<unsigned> tasks_given_ = 0;
  alignas(64) std::atomic<int> arrived_ = 0;
  alignas(64) std::atomic<unsigned> meetings_ = 0;
  std::vector<std::jthread> helpers_;
};

}  // namespace yeecho::cpu
