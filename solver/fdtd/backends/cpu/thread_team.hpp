#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace yeecho::fdtd::cpu {

/// Threads that work on one task together. The caller is thread 0.
class ThreadTeam {
 public:
  /// Throws RunError if the system refuses a thread.
  explicit ThreadTeam(int size);
  ~ThreadTeam();
  ThreadTeam(const ThreadTeam&) = delete;
  ThreadTeam& operator=(const ThreadTeam&) = delete;

  [[nodiscard]] int size() const { return size_; }

  /// Calls `task(thread)` on every thread, and waits for them all. The task must not throw.
  void run(const std::function<void(int)>& task);

  /// Returns when every thread has arrived. Threads spin while they wait: waking a sleeping thread
  /// costs some tens of microseconds, which is as long as a whole round.
  void barrier();

  /// False for a while after the caller has mostly waited for threads that had lost their cores. It
  /// is then quicker alone.
  [[nodiscard]] bool is_worth_using() const { return Clock::now() >= rest_until_; }

 private:
  using Clock = std::chrono::steady_clock;

  void take_stock(Clock::duration took);
  void work(int thread);
  /// Tells the workers to return, so that they can be joined.
  void dismiss();

  int size_;
  std::thread::id caller_;
  /// The caller's time in run() since it was last looked at, and the part that it slept.
  Clock::duration spent_{};
  Clock::duration lost_{};
  Clock::time_point rest_until_;
  const std::function<void(int)>* task_ = nullptr;
  std::atomic<unsigned> tasks_given_ = 0;
  alignas(64) std::atomic<int> arrived_ = 0;
  alignas(64) std::atomic<unsigned> generation_ = 0;
  std::atomic<int> sleepers_ = 0;
  std::mutex mutex_;
  std::condition_variable released_;
  std::vector<std::jthread> workers_;
};

}  // namespace yeecho::fdtd::cpu
