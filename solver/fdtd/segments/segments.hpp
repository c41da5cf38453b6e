#pragma once
// How a run of tones is cut into one or more time segments.
//
// The equations are linear in the fields. So the source may be split into windows that add up to 1,
// and the response to each window may be stepped alone. A segment starts from zero fields, launches
// its window, and goes on with the source off until its echo has died away. That part is its tail.

#include "solver/fdtd/backends/segment_stepper.hpp"
#include "solver/fdtd/plan/plasma_updates.hpp"

namespace yeecho::fdtd {

/// A plan's time segments. The case alone fixes them. Steps count from the start of each chirp.
struct Segments {
  const Plan* plan = nullptr;
  Problem problem;  ///< The plan's, without the nodes that no wave reaches.
  /// A chirp's segments reach different depths. So each run of neighbours has a problem of its own,
  /// which is no longer than `problem`. Empty if they all share that.
  std::vector<Problem> zones;
  std::shared_ptr<const PlasmaUpdates> plasma;  ///< If the plasma changes. Each segment copies it.
  BlockFormat format;
  std::vector<double> start_times;  ///< See Experiment::distinct_starts.
  std::size_t per_start = 0;        ///< The segments of each chirp of a burst, or of the whole run.
  std::size_t filling = 0;          ///< About as many segments as fill a large GPU.
  std::int64_t blocks = 0;          ///< Of an unbroken run.
  double fade_steps = 0;
  std::int64_t shortest_tail = 0;  ///< After the source has faded out.
  std::int64_t quiet_steps = 0;    ///< A tail ends after at least this long a silence.
  std::int64_t longest_tail = 0;   ///< After the next cut. What still rings then is carried on.

  [[nodiscard]] std::size_t count() const { return per_start * start_times.size(); }
  [[nodiscard]] std::int64_t end() const { return blocks * format.steps; }

  [[nodiscard]] const Problem& problem_of(std::size_t index) const {
    return zones.empty() ? problem : zones[index % per_start * zones.size() / per_start];
  }

  /// The step at which a segment's source starts to fade in,
  [[nodiscard]] std::int64_t first_step(std::size_t index) const { return cut(index % per_start); }
  /// at which the next one's does,
  [[nodiscard]] std::int64_t next_cut(std::size_t index) const {
    return cut(index % per_start + 1);
  }
  /// at which it ends if the echo is prompt,
  [[nodiscard]] std::int64_t expected_end(std::size_t index) const;
  /// and at which it ends at the latest.
  [[nodiscard]] std::int64_t latest_end(std::size_t index) const {
    return std::min(next_cut(index) + longest_tail, end());
  }

  /// The cell updates of all segments, if their echoes are prompt.
  [[nodiscard]] double expected_updates() const;

 private:
  [[nodiscard]] std::int64_t cut(std::size_t k) const {
    return static_cast<std::int64_t>(k) * blocks / static_cast<std::int64_t>(per_start) *
           format.steps;
  }
};

/// For a source of tones. The plan must outlive the segments. Throws InputError if it asks for more
/// segments than the run has room for.
Segments cut_in_time(const Plan& plan);

}  // namespace yeecho::fdtd
