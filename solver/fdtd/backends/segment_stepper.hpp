#pragma once
// Steps time segments. Unlike a Stepper, it also makes the source, interpolates the density and
// mixes the echo, so that the host has no work for each step.

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "solver/experiment/tone.hpp"
#include "solver/fdtd/grid/problem.hpp"
#include "solver/fdtd/scheme/bins.hpp"
#include "solver/fdtd/scheme/frames.hpp"

namespace yeecho::fdtd {

/// Values of w = (wp dt)². Single precision rounds each node's differently, which no echo notices.
struct DensityFrames {
  scheme::FrameSteps steps;
  std::vector<float> values;  ///< [frame][node]
};

/// What the blocks of one batch have in common. The numbers of steps are powers of two.
struct BlockFormat {
  Equations equations = Equations::full;
  bool collisions = false;
  int tones = 0;
  int steps = 0;
  int bin_steps = 0;
  std::int64_t density_update_interval = 0;  ///< 0 for a static plasma.

  [[nodiscard]] int bins() const { return steps / bin_steps; }
  [[nodiscard]] int polarizations() const { return equations == Equations::full ? 2 : 1; }
  /// The signals of a segment: co and, for the full equations, cross of each tone.
  [[nodiscard]] std::size_t signals() const { return std::size_t(tones) * polarizations(); }
  /// The steps for which the density stays as it is, within a block.
  [[nodiscard]] int steps_at_one_density() const {
    return density_update_interval == 0 || density_update_interval > steps
               ? steps
               : static_cast<int>(density_update_interval);
  }
  bool operator==(const BlockFormat&) const = default;
};

/// The fields of one segment, which start as zeros.
class SegmentGrid {
 public:
  virtual ~SegmentGrid() = default;
  [[nodiscard]] virtual State state() = 0;
  virtual void set_state(const State& state) = 0;
};

/// One step block of one segment.
struct SegmentBlock {
  SegmentGrid* grid = nullptr;
  std::int64_t first_step = 0;  ///< A multiple of the format's steps.
  SourceWindow window;
  std::int64_t filter_interval = 0;
  const DensityFrames* new_frames = nullptr;  ///< If null, the grid keeps those that it has.
  std::vector<int> stops;  ///< Rising counts of the block's steps, after which the state is wanted.

  std::function<void(int, State)> take_state;  ///< It is called at each stop, with its count.
  /// Out: the sums of the outgoing field times exp(i phase), as [bin][point][signal].
  std::vector<Complex> mixed;
  double size = 0;  ///< Out: the sum of |Ez| at the port, which a guard reads.
};

class SegmentStepper {
 public:
  virtual ~SegmentStepper() = default;

  /// How many threads should call it at once. Each passes its own grids.
  [[nodiscard]] virtual std::size_t workers() const = 0;
  /// For each of these problems, the fraction that its block takes of what one call to `advance`
  /// should get. None is above 1.
  [[nodiscard]] virtual std::vector<double> loads(std::span<const ProblemSize> sizes) const = 0;

  /// The stepper and the problem must outlive the grid.
  [[nodiscard]] virtual std::unique_ptr<SegmentGrid> load(const Problem& problem,
                                                          const Clock& clock,
                                                          std::span<const Tone> tones) = 0;

  /// Steps the blocks, and fills in their outputs. No bit of those depends on the rest of the
  /// batch. It calls `meanwhile` once, at a moment when a device is busy and the blocks are not in
  /// use.
  virtual void advance(const BlockFormat& format, std::span<SegmentBlock* const> blocks,
                       const std::function<void()>& meanwhile) = 0;
};

}  // namespace yeecho::fdtd
