#pragma once

#include <chrono>
#include <mutex>

namespace yeecho {

/// Divides wall time equally among the batches that are at work, so that their times add up to
/// the time during which any of them was.
class SharedClock {
 public:
  /// Adds its share of the time that it lives to `seconds`.
  class Turn {
   public:
    Turn(SharedClock& clock, double& seconds)
        : clock_(clock), seconds_(seconds), start_(clock.read_and_add(1)) {}
    ~Turn() { seconds_ += clock_.read_and_add(-1) - start_; }
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;

   private:
    SharedClock& clock_;
    double& seconds_;
    double start_;
  };

 private:
  double read_and_add(int turns) {
    const std::scoped_lock lock(mutex_);
    const auto now = std::chrono::steady_clock::now();
    if (turns_ > 0) share_ += std::chrono::duration<double>(now - last_).count() / turns_;
    last_ = now;
    turns_ += turns;
    return share_;
  }

  std::mutex mutex_;
  std::chrono::steady_clock::time_point last_;
  int turns_ = 0;
  double share_ = 0;  ///< Of a turn that has always been open.
};

}  // namespace yeecho
