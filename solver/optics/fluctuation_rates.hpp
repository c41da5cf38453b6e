#pragma once

#include <algorithm>
#include <vector>

#include "solver/experiment/experiment.hpp"
#include "solver/optics/preview.hpp"

namespace yeecho {

/// How much and how fast a plasma changes, found by sampling it at times spread over a run.
struct FluctuationRates {
  double max_density = 0;   ///< The highest seen, with a margin for what was not.
  double density_rate = 0;  ///< The angular frequency of the density's changes.
  double phase_rate = 0;    ///< How fast the echo's phase moves, in rad/s.
  /// The same for a mirror that moves with the displacement. Rays miss a jump that moves within a
  /// cell, and a profile that soon drifts past.
  double mirror_rate = 0;

  [[nodiscard]] double echo_rate() const { return std::max(phase_rate, mirror_rate); }
  /// How far the echo's spectrum is shifted or spread, in Hz.
  [[nodiscard]] double shift() const { return std::max(density_rate, echo_rate()) / (2 * pi); }
};

/// For a run from t = 0 to `duration`. Throws InputError if a replayed file does not cover it. A
/// run that may go on until `latest` has its highest density sought up to then.
FluctuationRates probe_fluctuations(const Experiment& experiment, const Preview& preview,
                                    double duration, double latest = 0);

/// The moments from t = 0 to `duration` at which a brief movement or blob changes fastest, and at
/// which it is highest. A formula that changes at a like pace throughout the run gives none.
std::vector<double> brief_events(const Experiment& experiment, double duration);

}  // namespace yeecho
