#pragma once

#include <chrono>
#include <mutex>

namespace yeecho::fdtd {

/// Divides wall time equally among the batches that are running. Their times then add up to the
/// time during which at least one was running.
class SharedClock {
 public:
  /// One batch's time on the clock. The destructor adds the batch's fraction to `seconds`.
  class Interval {
   public:
    Interval(SharedClock& clock, double& seconds)
        : clock_(clock), seconds_(seconds), start_(clock.read_and_add(1)) {}
    ~Interval() { seconds_ += clock_.read_and_add(-1) - start_; }
    Interval(const Interval&) = delete;
    Interval& operator=(const Interval&) = delete;

   private:
    SharedClock& clock_;
    double& seconds_;
    double start_;
  };

 private:
  double read_and_add(int change) {
    const std::scoped_lock lock(mutex_);
    const auto now = std::chrono::steady_clock::now();
    if (open_intervals_ > 0)
      part_ += std::chrono::duration<double>(now - last_).count() / open_intervals_;
    last_ = now;
    open_intervals_ += change;
    return part_;
  }

  std::mutex mutex_;
  std::chrono::steady_clock::time_point last_;
  int open_intervals_ = 0;
  double part_ = 0;  ///< The fraction of an interval that has been open from the start.
};

}  // namespace yeecho::fdtd
