#pragma once

#include <cstddef>
#include <vector>

#include "solver/model/fft.hpp"

namespace yeecho {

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
  std::vector<Complex> co;
  std::vector<Complex> cross;
  std::vector<double> phase;
  std::vector<double> group_delay;
};

/// One channel's outgoing complex signal over the one being launched, one value a sample.
struct Channel {
  std::vector<double> frequency;
  std::vector<Complex> co;
  std::vector<Complex> cross;
};

/// What the receiver of a comb or a chirp recorded.
struct Reception {
  std::vector<double> time;
  std::vector<Channel> channels;
};

}  // namespace yeecho
