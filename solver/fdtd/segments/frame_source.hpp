#pragma once

#include <map>

#include "solver/core/errors.hpp"
#include "solver/fdtd/backends/segment_stepper.hpp"
#include "solver/fdtd/plan/plasma_updates.hpp"

namespace yeecho::fdtd {

/// Evaluates a changing plasma only as often as its own changes need. A backend interpolates the
/// density updates between these frames.
class FrameSource {
 public:
  /// The frames are made for spans of this many updates, which start at its multiples.
  static constexpr std::int64_t span_updates = 64;

  /// The plan must outlive it. The frames hold its first `nodes` nodes.
  FrameSource(const Plan& plan, PlasmaUpdates updates, std::size_t nodes);
  FrameSource(const FrameSource&) = delete;
  FrameSource& operator=(const FrameSource&) = delete;

  struct Span {
    DensityFrames frames;
    std::int64_t filter_interval = 0;  ///< The longest that it allows; 0 if it needs none.
    /// For a density that is not finite or too high. The frames from `failed_step` on are
    /// stand-ins.
    std::optional<RunError> failure;
    std::int64_t failed_step = 0;
  };
  /// For the span that starts at a step.
  [[nodiscard]] Span make(std::int64_t first_step);

  [[nodiscard]] const Suddenness& suddenness() const { return updates_.suddenness(); }

 private:
  const std::vector<double>& frame(std::int64_t step);
  [[nodiscard]] std::int64_t widest_spacing(std::int64_t first_step);
  [[nodiscard]] bool probes_agree(std::int64_t first_step, std::int64_t spacing);
  [[nodiscard]] std::int64_t watched_spacing(std::int64_t first_step, std::int64_t spacing);
  void append(std::span<const double> wp_dt_squared, DensityFrames& frames) const;

  const Plan& plan_;
  std::size_t nodes_;
  std::int64_t interval_;
  std::int64_t span_steps_;
  PlasmaUpdates updates_;
  std::map<std::int64_t, std::vector<double>> frames_;  ///< By step; spans share some.
  Plasma watched_;                                      ///< The plasma without its turbulence,
  std::optional<DensitySampler> watcher_;               ///< at a few places, if it changes.
};

}  // namespace yeecho::fdtd
