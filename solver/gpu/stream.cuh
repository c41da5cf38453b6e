#pragma once

#include <cuda_runtime.h>

#include "solver/gpu/device.cuh"

namespace yeecho::gpu {

/// An ordered queue of work on a device, which must be the current one.
class Stream {
 public:
  explicit Stream(const Device& device) : pool_(device.pool()) {
    check(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking), "making a stream");
  }
  ~Stream() { cudaStreamDestroy(stream_); }  // Results were checked when they were waited for.
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;

  [[nodiscard]] cudaStream_t get() const { return stream_; }
  [[nodiscard]] cudaMemPool_t pool() const { return pool_; }
  void wait() const { check(cudaStreamSynchronize(stream_), "running the kernels"); }
  /// After an error, kernels may still be using memory that is about to be freed.
  void drain() const noexcept { cudaStreamSynchronize(stream_); }

 private:
  cudaMemPool_t pool_;
  cudaStream_t stream_ = nullptr;
};

/// A thread that sleeps leaves its core to the others, but wakes some tens of microseconds late.
enum class Waiting { spin, sleep };

/// A marker in a stream, which the host can wait for.
class Event {
 public:
  explicit Event(Waiting waiting) {
    const unsigned flags =
        cudaEventDisableTiming | (waiting == Waiting::sleep ? cudaEventBlockingSync : 0);
    check(cudaEventCreateWithFlags(&event_, flags), "making an event");
  }
  ~Event() { cudaEventDestroy(event_); }
  Event(const Event&) = delete;
  Event& operator=(const Event&) = delete;

  void record(const Stream& stream) {
    check(cudaEventRecord(event_, stream.get()), "starting a kernel");
  }
  void wait() const { check(cudaEventSynchronize(event_), "running the kernels"); }

 private:
  cudaEvent_t event_ = nullptr;
};

}  // namespace yeecho::gpu
