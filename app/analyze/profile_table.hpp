#pragma once

#include "io/hdf5/output_file.hpp"
#include "io/hdf5/reader.hpp"
#include "solver/experiment/experiment.hpp"

namespace yeecho {

/// Writes an analysis's /profile as CSV into the output's temporary file, with one row for each
/// layer that was found. Throws InputError if it is damaged, and RunError if it cannot be written.
void write_profile_table(const Reader& analysis, const std::optional<Antenna>& antenna,
                         const OutputFile& output);

}  // namespace yeecho
