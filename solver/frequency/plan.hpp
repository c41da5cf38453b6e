#pragma once

#include "solver/frequency/options.hpp"
#include "solver/optics/cyclotron.hpp"
#include "solver/optics/preview.hpp"

namespace yeecho::frequency {

/// An experiment that has been checked and made ready for the frequency-domain solver.
struct Plan {
  Experiment experiment;
  Options options;
  Preview preview;
  std::size_t nodes = 0;   ///< Of /plasma and /wave.
  PlasmaSamples plasma;    ///< On those nodes, if the output has /plasma.
  double sample_rate = 0;  ///< These three are for tones.
  std::size_t samples = 0;
  double shift = 0;         ///< About how far the plasma's changes move the echo, in Hz.
  double solutions = 0;     ///< About how many frequencies and moments it takes.
  double core_seconds = 0;  ///< A rough cost on one core, which depends on the experiment alone.
  Warnings warnings;
  std::shared_ptr<const CyclotronLoss> cyclotron = {};  ///< Only for the result. It may be null.
};

/// Makes every physical check, and throws InputError, naming the key, for a case that cannot run.
Plan make_plan(const Experiment& experiment, const Options& options);

}  // namespace yeecho::frequency
