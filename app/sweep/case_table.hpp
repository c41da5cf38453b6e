#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "app/sweep/runner.hpp"
#include "io/config/config.hpp"
#include "io/hdf5/variable.hpp"

namespace yeecho {

/// One variable for each swept key, on the case axis, with the bare key for its path.
std::vector<Variable> swept_variables(const ConfigFile& config);

/// The attributes of each run, gathered into the columns of /cases.
class CaseTable {
 public:
  /// Until it is added, a case has the status "failed", with its reason, or "interrupted".
  CaseTable(std::size_t cases, const Failures& failures);

  void add(std::size_t index, const Attributes& attributes);

  [[nodiscard]] std::vector<Variable> variables() const;

  /// The root attributes: the totals, and the largest `verified_error`.
  [[nodiscard]] Attributes totals() const;

 private:
  template <class T>
  std::vector<T>& column(const std::string& name);

  std::size_t cases_;
  std::map<std::string, Values> columns_;
};

}  // namespace yeecho
