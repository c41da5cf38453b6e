#pragma once

#include "solver/experiment/numerics.hpp"
#include "solver/optics/preview.hpp"

namespace yeecho::frequency {

/// Enough to tell the branch of the phase by geometrical optics.
inline constexpr std::size_t preview_nodes = 4093;

/// An experiment that has been checked and made ready for the frequency-domain solver.
struct Plan {
  Experiment experiment;
  Numerics numerics;
  Preview preview;
  std::size_t nodes = 0;      ///< Of /plasma and /wave.
  PlasmaSamples plasma = {};  ///< On those nodes, if the output has /plasma.
  double sample_rate = 0;     ///< These three are for tones.
  std::size_t samples = 0;
  double shift = 0;         ///< About how far the plasma's changes move the echo, in Hz.
  double solutions = 0;     ///< About how many frequencies and moments it takes.
  double core_seconds = 0;  ///< A rough cost on one core, which depends on the experiment alone.
  Warnings warnings = {};

  /// The solver refines its mesh until its error is below this.
  [[nodiscard]] double error_allowed() const { return numerics.tolerance / 10; }
};

/// Makes every physical check, and throws InputError, naming the key, for a case that cannot run.
Plan make_plan(const Experiment& experiment, const Numerics& numerics);

}  // namespace yeecho::frequency
