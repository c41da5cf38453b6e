#pragma once

#include <algorithm>

#include "solver/fdtd/segments/segments.hpp"

namespace yeecho::fdtd {

/// Tells when a segment's echo has died away, which is the check of its seam.
///
/// Once a long tone has been switched off, what is received is the sum of all the echoes that are
/// still to come. So the signal itself shows what ending the segment now would lose. It is averaged
/// over at most one sample, which weakens what the receiver's filter would remove.
class TailWatch {
 public:
  /// The source is off from `silent_from` on. The segments must outlive it.
  TailWatch(const Segments& segments, std::int64_t silent_from)
      : segments_(segments),
        silent_from_(silent_from),
        last_heard_(silent_from + segments.shortest_tail),
        sums_(segments.format.signals()) {
    const Plan& plan = *segments.plan;
    const double steps = std::min(1 / (plan.timeline.sample_rate * plan.schedule.dt),
                                  static_cast<double>(segments.quiet_steps) / 2);
    average_bins_ = std::max(static_cast<int>(steps / segments.format.bin_steps), 1);
  }

  void take(const SegmentBlock& block) {
    const BlockFormat& format = segments_.format;
    if (block.first_step + format.steps <= silent_from_) return;
    const double loud = faint / 2 * average_bins_ * format.bin_steps;
    auto value = block.mixed.begin();
    for (int bin = 1; bin <= format.bins(); ++bin) {
      for (int point = 0; point < scheme::bin_points; ++point) {
        for (Complex& sum : sums_) sum += *value++;
      }
      if (++bins_ < average_bins_) continue;
      checked_to_ = block.first_step + std::int64_t{bin} * format.bin_steps;
      if (std::ranges::any_of(sums_, [&](Complex sum) { return std::norm(sum) > loud * loud; }))
        last_heard_ = std::max(last_heard_, checked_to_);
      std::ranges::fill(sums_, 0);
      bins_ = 0;
    }
  }

  [[nodiscard]] bool is_over() const {
    return checked_to_ - last_heard_ >=
           std::max(segments_.quiet_steps, (last_heard_ - silent_from_) / ringing_over_silence);
  }

 private:
  /// An echo below this fraction of the launched amplitude is given up.
  static constexpr double faint = 5e-5;
  /// A slow beat passes through zero, so a longer ringing needs a longer silence.
  static constexpr std::int64_t ringing_over_silence = 4;

  const Segments& segments_;
  std::int64_t silent_from_;
  std::int64_t last_heard_;
  std::int64_t checked_to_ = 0;
  int average_bins_ = 1;
  int bins_ = 0;  ///< In `sums_`.
  std::vector<Complex> sums_;
};

}  // namespace yeecho::fdtd
