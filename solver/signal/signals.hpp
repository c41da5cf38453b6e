#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <variant>
#include <vector>

#include "solver/core/matrix2.hpp"

namespace yeecho {

/// The outgoing wave along and across the launched polarization, over the launched wave.
struct Response {
  Complex co;
  Complex cross;
};

/// `cross` lies along x × z = -y.
inline Response response_of(const Matrix2& reflection) { return {reflection.zz, -reflection.yz}; }
inline Response response_of(Complex reflection) { return {reflection, 0}; }

/// The larger of the two distances in the complex plane. A NaN is infinitely far from anything.
inline double distance(const Response& a, const Response& b) {
  const double co = norm(a.co - b.co);
  const double cross = norm(a.cross - b.cross);
  return co + cross >= 0 ? std::sqrt(std::max(co, cross)) : HUGE_VAL;
}

/// The largest error of some values, and where it is.
struct LargestError {
  double error = 0;
  double frequency = 0;
  double time = 0;

  void take(const LargestError& other) {
    if (other.error > error) *this = other;
  }
};

/// A pulse's real field at x = 0, in V/m.
struct Echo {
  std::vector<double> time;
  std::vector<double> launched;
  std::vector<double> co;
  std::vector<double> cross;
};

/// The outgoing wave over the launched one at x = 0. Phase and group delay describe `co`.
struct Reflection {
  std::vector<double> frequency;
  std::vector<Complex> co = {};
  std::vector<Complex> cross = {};
  std::vector<double> phase = {};
  std::vector<double> group_delay = {};
  /// Each of these is empty unless the reflection has been checked in that way.
  std::vector<double> error = {};
  std::vector<double> delay_error = {};
  std::vector<std::int64_t> replaced = {};  ///< 1 where the value is the check's own.
  /// Fractions of the launched power. Only the frequency-domain solver gives them.
  std::vector<double> transmitted_power = {};
  std::vector<double> absorbed_power = {};
};

/// One channel's outgoing complex signal over the one being launched, one value a sample.
struct Channel {
  std::vector<double> frequency;
  std::vector<Complex> co;
  std::vector<Complex> cross;
  std::vector<double> error = {};  ///< Empty until it is checked; NaN at a sample that was not.
};

/// What the receiver of a comb or a chirp recorded.
struct Reception {
  std::vector<double> time;
  std::vector<Channel> channels;
  std::vector<double> start_times = {};  ///< Of each channel of a burst; otherwise empty.
};

/// What another antenna received, in the order of the reflection, or as [channel][sample].
struct Bistatic {
  std::vector<Complex> co;
  std::vector<double> error = {};
};

/// What an experiment recorded, whichever solver ran it.
struct Signals {
  std::optional<Echo> echo;              ///< For a pulse, if `output.echo` is set.
  std::optional<Reflection> reflection;  ///< For a complete pulse.
  std::optional<Reception> reception;    ///< For a source of tones.
  /// The same for the wave at x = length, from the frequency-domain solver with a vacuum far end.
  std::variant<std::monostate, Reflection, Reception> transmission = {};
  std::vector<Bistatic> bistatic = {};  ///< For each of the receivers.
};

}  // namespace yeecho
