#pragma once

#include <algorithm>
#include <optional>

#include "solver/model/launch.hpp"
#include "solver/receiver/signals.hpp"
#include "solver/receiver/waveform.hpp"

namespace yeecho {

/// The sample rate at which a pulse's echo is judged and transformed.
inline double echo_rate(const Pulse& pulse) { return 6 * pulse.high; }

/// Judges when an echo is over, from what each stretch of it adds to the reflection in the band.
class EchoWatch {
 public:
  /// It looks at the last two hops after each hop.
  static constexpr std::size_t hop = 256;

  /// The weight of what it looks at, summed from the start to a share of the way. Fading a record's
  /// end by this lets in no more from beyond the band than the watch has heard.
  static double fade(double share);

  explicit EchoWatch(const Pulse& pulse) : pulse_(pulse) {}

  /// Looks at the next hop, if that is whole.
  bool look(const Echo& echo);

  [[nodiscard]] std::size_t seen() const { return seen_; }

  /// The samples seen when, if it stays quiet, the echo has been so for longer than it ever was
  /// between two bursts: a wave that bounces between two layers comes back after equal pauses,
  /// which may count as one hop more.
  [[nodiscard]] std::size_t soonest_over() const {
    return seen_ + hop * static_cast<std::size_t>(std::max(longest_pause_ + 2 - quiet_, 0));
  }

  /// The frequencies at which the end of an echo still adds more than 1e-3 to the reflection.
  [[nodiscard]] std::optional<Band> still_arriving(const Echo& echo) const;

 private:
  [[nodiscard]] std::optional<Band> louder_than(double level, const Echo& echo,
                                                std::size_t end) const;

  Pulse pulse_;
  std::size_t seen_ = 0;
  bool heard_ = false;
  int quiet_ = 0;
  int longest_pause_ = 0;
};

}  // namespace yeecho
