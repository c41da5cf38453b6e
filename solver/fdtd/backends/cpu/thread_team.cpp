#include "solver/fdtd/backends/cpu/thread_team.hpp"

#include "solver/core/threads.hpp"

namespace yeecho::fdtd::cpu {

ThreadTeam::ThreadTeam(int size) : size_(size) {
  try {
    for (int thread = 1; thread < size; ++thread)
      starting_thread([&] { workers_.emplace_back([this, thread] { work(thread); }); });
  } catch (...) {
    dismiss();  // No destructor runs after a constructor has thrown.
    throw;
  }
}

ThreadTeam::~ThreadTeam() { dismiss(); }

void ThreadTeam::work(int thread) {
  for (unsigned done = 0;; ++done) {
    tasks_given_.wait(done);
    if (task_ == nullptr) return;
    (*task_)(thread);
    barrier();
  }
}

void ThreadTeam::dismiss() {
  task_ = nullptr;
  ++tasks_given_;
  tasks_given_.notify_all();
}

void ThreadTeam::run(const std::function<void(int)>& task) {
  const Clock::time_point start = Clock::now();
  caller_ = std::this_thread::get_id();
  task_ = &task;
  ++tasks_given_;
  tasks_given_.notify_all();
  task(0);
  barrier();
  take_stock(Clock::now() - start);
}

void ThreadTeam::take_stock(Clock::duration took) {
  constexpr std::chrono::milliseconds long_enough(20);  // Several turns of the scheduler.
  constexpr int rest_factor = 20;  // Trying again then costs a twentieth of the time at most.
  spent_ += took;
  if (spent_ < long_enough) return;
  // Alone, the caller would have had `size_` times the work, and no waiting.
  const Clock::duration harm = spent_ - size_ * (spent_ - lost_);
  rest_until_ = Clock::now() + rest_factor * harm;
  spent_ = lost_ = {};
}

void ThreadTeam::barrier() {
  const bool is_caller = std::this_thread::get_id() == caller_;
  const unsigned generation = generation_;
  if (++arrived_ == size_) {
    arrived_ = 0;
    ++generation_;
    if (sleepers_ == 0) return;
    const std::scoped_lock lock(mutex_);
    return released_.notify_all();
  }
  // After some tens of microseconds, a thread has probably lost its core. To yield would then cost
  // this thread its own turn, so it sleeps.
  constexpr int most_spins = 200'000;
  for (int spins = 0; spins < most_spins; ++spins) {
    if (generation_ != generation) return;
  }
  const Clock::time_point start = Clock::now();
  std::unique_lock lock(mutex_);
  ++sleepers_;
  released_.wait(lock, [&] { return generation_ != generation; });
  --sleepers_;
  if (is_caller) lost_ += Clock::now() - start;
}

}  // namespace yeecho::fdtd::cpu
