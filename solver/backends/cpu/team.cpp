#include "solver/backends/cpu/team.hpp"

namespace yeecho::cpu {

Team::Team(int size) : size_(size) {
  for (int member = 1; member < size; ++member) {
    helpers_.emplace_back([this, member] {
      for (unsigned done = 0;; ++done) {
        tasks_given_.wait(done);
        if (task_ == nullptr) return;
        (*task_)(member);
        meet();
      }
    });
  }
}

Team::~Team() {
  task_ = nullptr;
  ++tasks_given_;
  tasks_given_.notify_all();
}

void Team::run(const std::function<void(int)>& task) {
  task_ = &task;
  ++tasks_given_;
  tasks_given_.notify_all();
  task(0);
  meet();
}

void Team::meet() {
  const unsigned meeting = meetings_;
  if (++arrived_ == size_) {
    arrived_ = 0;
    ++meetings_;
    return;
  }
  constexpr int patience = 20000;  // Then a member has probably lost its core: offer it this one.
  for (int spins = 0; meetings_ == meeting;) {
    spins < patience ? void(++spins) : std::this_thread::yield();
  }
}

}  // namespace yeecho::cpu
