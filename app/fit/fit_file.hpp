#pragma once

#include <filesystem>
#include "io/config/config.hpp"
#include "io/hdf5/output_file.hpp"
#include "solver/analysis/observation.hpp"
#include "solver/core/progress.hpp"
#include "solver/core/warning.hpp"

namespace yeecho {

struct FitRequest {
  std::vector<std::filesystem::path> analyses;
  std::vector<std::string> free;                   ///< Names among the config's `parameters`.
  std::optional<int> knots;                        ///< Of a free-form profile, in place of those.
  std::vector<std::pair<double, double>> omitted;  ///< Bands, in Hz.
};

/// What a fit tells its user, beside the file.
struct FitSummary {
  std::vector<std::string> names;
  std::vector<double> values;
  std::vector<double> errors;
  std::vector<double> knots;  ///< Their x, for a free-form profile.
  double chi_squared = 0;     ///< Over the number of points.
  std::size_t points = 0;
  Warnings warnings;
};

/// Fits the plasma of `config` to the analyses, and writes the output's temporary file. Throws
/// InputError or Stopped.
FitSummary write_fit(const FitRequest& request, const ConfigFile& config, const OutputFile& output,
                     const Progress& progress);

/// Reads an analysis, and places its antenna on the line of sight of `experiment`. The delays
/// within `omitted` are left out. Throws InputError.
Observation read_observation(const std::filesystem::path& path, const Experiment& experiment,
                             std::span<const Band> omitted, Warnings& warnings);

}  // namespace yeecho
