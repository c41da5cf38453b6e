#pragma once

#include <functional>
#include <vector>

#include "app/analyze/findings.hpp"
#include "app/analyze/mean_profiles.hpp"
#include "app/analyze/stored_cases.hpp"
#include "io/hdf5/writer.hpp"

namespace yeecho {

/// The cases of a sweep that differ in seeds alone.
using Ensemble = std::vector<std::size_t>;

/// Groups `cases`, and leaves out those that stand alone.
std::vector<Ensemble> ensembles_of(const ConfigFile& config, const std::vector<std::size_t>& cases);

/// Writes /ensemble, holding one ensemble's sums at a time. `on_case` is called for each case read.
void write_ensembles(Writer& writer, StoredCases& cases, const std::vector<Ensemble>& ensembles,
                     const MeanProfiles& profiles, Findings& findings,
                     const std::function<void()>& on_case);

}  // namespace yeecho
