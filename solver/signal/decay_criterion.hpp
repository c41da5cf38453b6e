#pragma once

#include <algorithm>
#include <optional>

#include "solver/experiment/waveform.hpp"
#include "solver/signal/goertzel.hpp"
#include "solver/signal/signals.hpp"

namespace yeecho {

/// The sample rate at which a pulse's echo is checked and transformed. What aliases into the band
/// then lies where even the widest pulse has only 1e-8 of its spectrum. A record that may hold more
/// than the pulse's own frequencies gets a faster rate. Both give the decay criterion whole hops.
inline double echo_rate(const PulseShape& pulse, bool holds_more) {
  return (holds_more ? 6 : 3.1875) * pulse.band().high;
}

/// Decides when an echo is over. It slides a window along the record, and asks how much the signal
/// in that window adds to the reflection in the band.
class DecayCriterion {
 public:
  /// The window is two hops long, and moves by one hop at a time. This is a hop in seconds.
  static double hop_time(const PulseShape& pulse) { return 256.0 / 6 / pulse.band().high; }

  /// The integral of the window from its start to a `fraction` of its length, from 0 to 1. A record
  /// whose end is tapered by it leaks no more into the band than the criterion has measured.
  static double taper(double fraction);

  /// For an echo at this sample rate. The accuracy aimed at is a milliradian, or a `looser` one.
  DecayCriterion(const PulseShape& pulse, double rate, double looser = 0);

  /// In samples.
  [[nodiscard]] std::size_t hop() const { return weights_.size() / 2; }

  /// Moves the window on by one hop. Returns false if the echo is not that long yet.
  bool advance(const Echo& echo);

  [[nodiscard]] std::size_t samples_checked() const { return checked_; }

  /// The frequencies at which the last window was not silent.
  [[nodiscard]] const std::optional<Band>& audible() const { return audible_; }

  /// The window spreads a frequency by about this much each way.
  [[nodiscard]] double resolution() const { return resolution_; }

  /// The earliest sample at which the run may stop. The silence must outlast the longest gap
  /// between echoes so far, because a wave that bounces between two layers returns after equal
  /// gaps. An equal gap may count as one hop more.
  [[nodiscard]] std::size_t earliest_stop() const {
    return checked_ +
           hop() * static_cast<std::size_t>(std::max(longest_gap_ + 2 - silent_hops_, 0));
  }

  /// The frequencies at which the end of an echo still adds noticeably to the reflection.
  [[nodiscard]] std::optional<Band> still_arriving(const Echo& echo) const;

 private:
  /// The frequencies at which the window that ends at sample `end` adds more than `level`.
  [[nodiscard]] std::optional<Band> above(double level, const Echo& echo, std::size_t end) const;

  double accuracy_;
  std::vector<double> weights_;
  double resolution_;
  std::vector<double> frequencies_;  ///< Across the band, as close as the window resolves them.
  std::vector<double> launched_;     ///< The transform of the launched pulse there.
  Goertzel transform_;

  std::optional<Band> audible_;
  std::size_t checked_ = 0;
  bool echo_has_begun_ = false;
  int silent_hops_ = 0;
  int longest_gap_ = 0;
};

}  // namespace yeecho
