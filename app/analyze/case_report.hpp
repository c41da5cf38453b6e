#pragma once

#include "app/analyze/findings.hpp"
#include "app/analyze/variable_list.hpp"

namespace yeecho {

/// What the analysis of one case adds to.
struct CaseReport : VariableList {
  explicit CaseReport(Findings& of_all_cases) : findings(of_all_cases) {}

  Findings& findings;
  Warnings warnings;
};

}  // namespace yeecho
