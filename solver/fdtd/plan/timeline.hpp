#pragma once

#include <vector>

#include "solver/experiment/numerics.hpp"
#include "solver/optics/preview.hpp"

namespace yeecho::fdtd {

/// A run's times in seconds. They do not depend on the time step.
struct Timeline {
  double start = 0;                    ///< The first step, before t = 0.
  double record_end = 0;               ///< The end of what the user sees.
  double expected_end = 0;             ///< Stepping ends here, unless a pulse's echo goes on.
  double latest_end = 0;               ///< Stepping ends here in any case.
  double sample_rate = 0;              ///< Of the echo or the receiver.
  std::size_t samples = 0;             ///< Of the receiver; for an echo, the number expected.
  std::vector<double> snapshots = {};  ///< Rising.
  Band launched = {};  ///< A chirp runs beyond its band, before t = 0 and after its end.
  Warnings warnings = {};
};

/// Throws InputError for a receiver that cannot work, and for a run that passes a limit on the
/// chosen cells. The plasma moves the echo of tones by about `shift` Hz.
Timeline make_timeline(const Experiment& experiment, const Preview& preview, const Choices& chosen,
                       double shift);

}  // namespace yeecho::fdtd
