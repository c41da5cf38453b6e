#pragma once
// Where geometrical optics reflects each frequency, for the subcommands that report that.

#include "app/cli/console.hpp"
#include "solver/experiment/experiment.hpp"

namespace yeecho {

struct RayReport {
  Mode mode = Mode::o;
  /// Those of `yeecho cutoffs --long` but the last, with one row for each frequency.
  Quantities columns = {};
  std::size_t short_columns = 0;  ///< How many of them it prints without --long.
  /// One for each row, such as "50 GHz is reflected at its cutoff at x = 0.3012 m, delay 2.4 ns".
  std::vector<std::string> lines = {};
  std::vector<double> delays = {};  ///< Of any echo, and 0 where there is none.
  PlasmaSamples plasma = {};        ///< On the line of sight.
};

/// Throws InputError where the plasma is not valid.
RayReport report_rays(const Experiment& experiment);

/// Prints up to `most` of its lines, spread over the band.
void describe_rays(const RayReport& report, std::size_t most, const Console& console);

}  // namespace yeecho
