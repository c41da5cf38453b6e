#pragma once

#include "app/analyze/case_report.hpp"
#include "app/analyze/stored_cases.hpp"

namespace yeecho {

/// Adds /spectrum and /correlation, for the fixed frequencies of one case. A single detector has no
/// phase.
void add_comb(const Reception& reception, bool has_phase, StoredCases& cases, std::size_t index,
              CaseReport& report);

/// Where the frequencies are reflected in a case's plasma without its fluctuations, or NaN.
std::vector<double> cutoff_positions(StoredCases& cases, std::size_t index,
                                     std::span<const double> frequencies);

}  // namespace yeecho
