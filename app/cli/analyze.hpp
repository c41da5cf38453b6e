#pragma once

#include "app/analyze/measurement.hpp"
#include "app/cli/console.hpp"
#include "app/cli/options.hpp"
#include "solver/analysis/inversion.hpp"

namespace yeecho {

struct AnalyzeOptions {
  MeasurementFiles files;  ///< Or one result or sweep, as the only signal.
  CaseOptions config;
  OutputOptions output;
  Assumptions assumptions;
};

/// `yeecho analyze`: delays, spectra, the density profile and statistics of a result, a sweep or a
/// measurement.
Exit analyze_command(const AnalyzeOptions& options, const Console& console);

}  // namespace yeecho
