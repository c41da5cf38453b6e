#pragma once

#include "solver/fdtd2d/backends/backend.hpp"
#include "solver/fdtd2d/plan/scene.hpp"

namespace yeecho::fdtd2d {

/// What some answers took.
struct Effort {
  std::int64_t frames = 0;
  std::int64_t updates = 0;

  void add(const Effort& more) {
    frames += more.frames;
    updates += more.updates;
  }
};

/// When a frame ends.
struct Stopping {
  /// Each antenna settles to a part of the tolerance times its scale, or times its own signal if
  /// there are no scales.
  std::span<const double> scales = {};
  /// A wave that bounces between the plasma's edge and the cutoff returns after gaps. So until this
  /// many waits for the main echo have passed, a frame must stay steady for a whole one.
  double last_echo = HUGE_VAL;
};

/// Steps frames until they have settled, many at a time.
class FrameSolver {
 public:
  /// Takes the index of a question. Threads call it one at a time, in any order.
  using Sink = std::function<void(std::size_t, Answer, const Effort&)>;

  /// The plan and the backend must outlive it.
  FrameSolver(const Plan& plan, const Backend& backend, int threads)
      : plan_(plan), backend_(backend), threads_(threads) {}

  /// Throws Stopped, or an Error if the plasma or the fields are not valid.
  void solve(std::span<const Question> questions, const Settings& settings,
             const Stopping& stopping, const Sink& sink, const Progress& progress);

  /// Whether the density has a thin layer on a grid that was last solved with these settings.
  [[nodiscard]] bool has_thin_layer(const Settings& settings) const;

  /// About the seconds for one frame of many at the plan's settings, from a short trial.
  [[nodiscard]] double time_frame();

 private:
  class Queue;

  /// Makes those of the questions' parts of the band that are missing.
  void prepare_scenes(std::span<const Question> questions, const Settings& settings);
  [[nodiscard]] Sharing sharing(std::size_t frames, const Settings& settings) const;

  const Plan& plan_;
  const Backend& backend_;
  int threads_;
  std::map<Settings, std::map<int, std::unique_ptr<const Scene>>> scenes_;
};

/// The rounds between two looks at a frame of this plan.
int rounds_at_once(const Plan& plan);

}  // namespace yeecho::fdtd2d
