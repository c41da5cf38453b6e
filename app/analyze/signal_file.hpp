#pragma once

#include <filesystem>

#include "solver/analysis/chirps.hpp"
#include "solver/core/warning.hpp"
#include "solver/experiment/experiment.hpp"

namespace yeecho {

/// The chirps of one band, from a table or from HDF5.
struct SignalFile {
  Recording recording;
  bool has_mixers_sign = false;              ///< Otherwise the sign of Q is not known.
  std::optional<Experiment> simulated = {};  ///< The experiment, if the file is a result.
  Warnings warnings = {};
};

/// Whether yeecho wrote the file.
bool is_own_file(const std::filesystem::path& path);

/// Throws InputError.
SignalFile read_signal_file(const std::filesystem::path& path);

}  // namespace yeecho
