#pragma once

#include <functional>

#include "app/analyze/discharge.hpp"
#include "app/analyze/stored_cases.hpp"
#include "io/hdf5/output_file.hpp"

namespace yeecho {

/// Analyses every case into the output's temporary file. `progress` is told the fraction done, and
/// may throw to stop the work. Throws InputError if the cases cannot answer what is asked.
Findings write_analysis(StoredCases& cases, const Assumptions& assumptions,
                        const OutputFile& output, const std::function<void(double)>& progress);

/// The same for a measurement, in the plasma that `config` describes.
Findings write_analysis(const MeasurementFiles& files, const ConfigFile& config,
                        const Assumptions& assumptions, const Bursts& bursts,
                        const OutputFile& output, const std::function<void(double)>& progress);

}  // namespace yeecho
