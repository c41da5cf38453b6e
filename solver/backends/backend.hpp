#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "solver/backends/shared_clock.hpp"
#include "solver/grid/problem.hpp"

namespace yeecho {

/// No stretch has more steps, which bounds the memory for its signals.
inline constexpr std::size_t longest_stretch = 16384;

/// What passes through one problem's port during a stretch of steps: one value a step.
struct PortSignals {
  std::size_t problem = 0;
  std::span<const double> launched;  ///< In: the launched Ez, averaged over each step.
  std::span<double> ez;              ///< Out: the total field at x = 0 after each step.
  std::span<double> ey;              ///< Out, for full cells; empty for the others.
};

/// A batch of problems and their state, which starts as zeros. One thread at a time uses it.
class Stepper {
 public:
  virtual ~Stepper() = default;

  /// Advances the problems named in `ports`, all by the same number of steps. They have taken
  /// `steps_done` steps so far. No result depends on how a run is cut into stretches.
  virtual void advance(std::int64_t steps_done, std::span<const PortSignals> ports) = 0;

  /// `advance` in two halves, so that a device can step one stretch while the host prepares the
  /// next and reads the one before. At most two are under way; `finish` completes the older.
  virtual void start(std::int64_t steps_done, std::span<const PortSignals> ports) {
    advance(steps_done, ports);
  }
  virtual void finish() {}

  [[nodiscard]] virtual State state(std::size_t problem) = 0;
  virtual void set_state(std::size_t problem, const State& state) = 0;

  /// Replaces a problem's w = (wp dt)², one value a node. The state stays as it is.
  virtual void set_plasma(std::size_t problem, std::span<const double> plasma) = 0;
};

/// A way to step problems, at one precision. Threads may share it, each with its own steppers.
class Backend {
 public:
  virtual ~Backend() = default;

  [[nodiscard]] virtual std::string name() const = 0;    ///< "cuda", "cpu" or "reference"
  [[nodiscard]] virtual std::string device() const = 0;  ///< Such as "NVIDIA H100" or "AVX2"
  [[nodiscard]] virtual Precision precision() const = 0;

  /// Whether the host's cores are free for other work while it steps.
  [[nodiscard]] virtual bool is_accelerator() const { return false; }

  /// How many problems like this one fill the device. Larger batches are no faster.
  [[nodiscard]] virtual std::size_t batch_size(const Problem& /*problem*/) const { return 1; }

  /// How many of the leading problems the device has memory for at once: at least one. Throws
  /// InputError, with the size that would fit, if the first is too large by itself.
  [[nodiscard]] virtual std::size_t room_for(std::span<const Problem* const> problems) const {
    return problems.size();
  }

  /// The backend and the problems must outlive the stepper.
  [[nodiscard]] virtual std::unique_ptr<Stepper> load(
      std::span<const Problem* const> problems) const = 0;

  /// Times the batches that threads run on it.
  [[nodiscard]] SharedClock& clock() const { return clock_; }

 private:
  mutable SharedClock clock_;
};

}  // namespace yeecho
