#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "io/config/config.hpp"

namespace yeecho {

/// The warnings of many cases, one line for each kind. Two are of a kind if only numbers differ.
/// The lines do not depend on the order in which the cases are added.
class WarningTally {
 public:
  /// `cases` is how many the case `index` stands for.
  void add(std::size_t index, const std::vector<std::string>& warnings, std::size_t cases = 1);

  /// Each kind's text in its first case, and how many others share it.
  [[nodiscard]] std::vector<std::string> lines(const ConfigFile& config) const;

  /// The kinds that `other` does not have.
  [[nodiscard]] WarningTally without(const WarningTally& other) const;

 private:
  struct Kind {
    std::size_t first_case;
    std::string text;
    std::size_t cases = 0;
  };
  std::map<std::string, Kind> kinds_;
};

}  // namespace yeecho
