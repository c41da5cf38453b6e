#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <utility>

#include "io/config/config.hpp"

namespace yeecho {

/// The warnings of many cases, one line for each kind. A kind is a code and a key.
/// The lines do not depend on the order in which the cases are added.
class WarningTally {
 public:
  /// `cases` is how many the case `index` stands for, and `error` is its `verified_error`.
  void add(std::size_t index, const Warnings& warnings, std::size_t cases = 1, double error = 0);

  /// Each kind's warning in one case, with that case and how many others share it. It is the first
  /// one, or for a warning of the error, the worst one, whose way out serves the others too.
  [[nodiscard]] Warnings lines(const ConfigFile& config) const;

  /// The kinds that `other` does not have.
  [[nodiscard]] WarningTally without(const WarningTally& other) const;

 private:
  struct Entry {
    std::size_t index;
    double error;
    std::string text;
    std::size_t cases = 0;
  };
  std::map<std::pair<WarningCode, std::string>, Entry> kinds_;
};

}  // namespace yeecho
