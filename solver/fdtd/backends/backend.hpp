#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "solver/fdtd/backends/segment_stepper.hpp"
#include "solver/fdtd/backends/shared_clock.hpp"
#include "solver/fdtd/grid/problem.hpp"

namespace yeecho::fdtd {

/// A step block is the time steps of one call to `advance`. This limit bounds its signals' memory.
inline constexpr std::size_t longest_step_block = 16384;
/// The batches on a GPU share its launches, if their blocks end at multiples of this. A launch
/// costs as much as 250 steps, and a case runs half a block past its end.
inline constexpr std::int64_t shared_step_block = 4096;

/// The signals at one problem's port during a step block: one value a step.
struct PortSignals {
  std::size_t problem = 0;
  /// In: the launched Ez, averaged over each step. It is zero after these values, since for most of
  /// its run a pulse launches nothing.
  std::span<const double> launched;
  std::span<double> ez;  ///< Out: the total field at x = 0 after each step.
  std::span<double> ey;  ///< Out, for the full equations; otherwise empty.
};

/// A source has fired once its field has passed this fraction of its amplitude.
inline constexpr double audible_source = 1e-3;

/// The guard against a backend that fails silently, after each step block. `size` is the sum of
/// |Ez| at the port. It must be NaN if any value of the block is not finite.
std::optional<RunError> check_port(double size, bool source_has_fired, double time);

/// A batch of problems and their state, which starts as zeros. For one thread at a time.
class Stepper {
 public:
  virtual ~Stepper() = default;

  /// Advances the problems named in `ports`, all by the same number of steps. They have taken
  /// `steps_done` steps so far. No result depends on how a run is cut into step blocks.
  virtual void advance(std::int64_t steps_done, std::span<const PortSignals> ports) = 0;

  /// `advance` in two halves. A device can then run one step block while the host prepares the next
  /// block and reads the previous one. At most two are under way; `finish` completes the older.
  virtual void start(std::int64_t steps_done, std::span<const PortSignals> ports) {
    advance(steps_done, ports);
  }
  virtual void finish() {}

  [[nodiscard]] virtual State state(std::size_t problem) = 0;
  virtual void set_state(std::size_t problem, const State& state) = 0;

  /// Replaces a problem's w = (wp dt)², one value a node. The state stays as it is.
  virtual void set_wp_dt_squared(std::size_t problem, std::span<const double> wp_dt_squared) = 0;

  /// Replaces a problem's `filter_interval`, for the step blocks that start after this call.
  virtual void set_filter_interval(std::size_t problem, std::int64_t interval) = 0;
};

/// A way to step problems, at one precision. Threads may share it, each with its own steppers.
class Backend {
 public:
  virtual ~Backend() = default;

  [[nodiscard]] virtual std::string name() const = 0;    ///< "cuda", "cpu" or "reference"
  [[nodiscard]] virtual std::string device() const = 0;  ///< Such as "NVIDIA H100" or "AVX2"
  [[nodiscard]] virtual Precision precision() const = 0;

  /// Whether the host's cores are free for other work while this backend steps.
  [[nodiscard]] virtual bool is_accelerator() const { return false; }

  /// How many problems of this size fill the device. Larger batches are no faster.
  [[nodiscard]] virtual std::size_t batch_size(const ProblemSize& /*size*/) const { return 1; }

  /// How many of the leading problems the device has memory for at once: at least one. Throws
  /// InputError, with the size that would fit, if the first is too large by itself.
  [[nodiscard]] virtual std::size_t room_for(std::span<const Problem* const> problems) const {
    return problems.size();
  }

  /// The backend and the problems must outlive the stepper.
  [[nodiscard]] virtual std::unique_ptr<Stepper> load(
      std::span<const Problem* const> problems) const = 0;

  /// For `count` time segments. The backend must outlive the stepper.
  [[nodiscard]] virtual std::unique_ptr<SegmentStepper> load_segments(std::size_t count) const;

  /// Times the batches that threads run on this backend.
  [[nodiscard]] SharedClock& clock() const { return clock_; }

 private:
  mutable SharedClock clock_;
};

}  // namespace yeecho::fdtd
