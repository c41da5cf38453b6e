#pragma once

#include <filesystem>
#include <functional>

#include "io/import/signal_table.hpp"
#include "solver/experiment/experiment.hpp"

namespace yeecho {

/// The chirps of one band, from a table or from HDF5. A large file is read as it is needed.
struct SignalFile {
  std::string name;
  std::size_t count = 0;
  std::size_t samples = 0;  ///< Of the first chirp.
  /// Threads may share it. It throws InputError.
  std::function<RecordedChirp(std::size_t)> chirp;
  std::vector<double> times = {};  ///< Of each chirp, if they were asked for and are known.
  double rate = 0;                 ///< As for a Recording.
  std::optional<Experiment> simulated = {};  ///< The experiment, if the file is a result.
  Warnings warnings = {};
};

/// Whether yeecho wrote the file.
bool is_own_file(const std::filesystem::path& path);

/// Throws InputError.
SignalFile read_signal_file(const std::filesystem::path& path,
                            importing::WithTimes with_times = importing::WithTimes::no);

}  // namespace yeecho
