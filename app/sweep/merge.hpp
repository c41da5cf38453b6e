#pragma once

#include <functional>
#include <optional>
#include <string>

#include "app/sweep/runner.hpp"
#include "app/sweep/warning_tally.hpp"
#include "io/hdf5/output_file.hpp"
#include "io/hdf5/writer.hpp"

namespace yeecho {

struct Merged {
  Attributes totals;
  WarningTally warnings;
};

/// Copies the job's cases into `output`'s temporary file, a block at a time, and leaves NaN
/// for the others. `progress` is told the fraction done; if it returns false, so does this, with
/// none.
std::optional<Merged> merge(const Sweep& sweep, const Job& job, const Failures& failures,
                            const OutputFile& output, const std::function<bool(double)>& progress);

/// xarray opens one group at a time, so each needs its own copy of the swept values.
void write_swept_values(Writer& writer, const ConfigFile& config,
                        const std::vector<std::string>& groups);

}  // namespace yeecho
