#pragma once

#include <filesystem>

#include "solver/analysis/observation.hpp"
#include "solver/core/warning.hpp"

namespace yeecho {

/// Reads an analysis, and places its antenna on the line of sight of `experiment`. The delays
/// within `omitted` are left out. Throws InputError.
Observation read_observation(const std::filesystem::path& path, const Experiment& experiment,
                             std::span<const Band> omitted, Warnings& warnings);

}  // namespace yeecho
