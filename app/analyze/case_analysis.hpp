#pragma once

#include <span>
#include <vector>

#include "app/analyze/findings.hpp"
#include "app/analyze/stored_cases.hpp"

namespace yeecho {

/// The variables of one case's analysis; none if it has no signal that can be analysed.
std::vector<Variable> analyse_case(StoredCases& cases, std::size_t index,
                                   const Assumptions& assumptions, Findings& findings);

/// Fewer samples give neither a slope nor a spectrum.
inline constexpr std::size_t fewest_samples = 3;

}  // namespace yeecho
