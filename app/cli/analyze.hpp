#pragma once

#include "app/analyze/measurement.hpp"
#include "app/cli/console.hpp"
#include "app/cli/options.hpp"
#include "io/hdf5/reader.hpp"
#include "solver/analysis/inversion.hpp"

namespace yeecho {

struct AnalyzeOptions {
  MeasurementFiles files;  ///< Or one result or sweep, as the only signal.
  CaseOptions config;
  OutputOptions output;
  Assumptions assumptions;
};

/// Says so if the file stores a warning that is not ignored. `work` names what is made from it.
void mention_warnings(const Reader& file, const std::vector<WarningCode>& ignored, const char* work,
                      const Console& console);

/// `yeecho analyze`: delays, spectra, the density profile and statistics of a result, a sweep or a
/// measurement.
Exit analyze_command(const AnalyzeOptions& options, const Console& console);

}  // namespace yeecho
