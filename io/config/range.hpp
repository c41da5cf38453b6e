#pragma once

#include <cstddef>
#include <vector>

#include "io/config/node.hpp"

namespace yeecho::config {

/// `count` values from `from` to `to`, both included.
struct Range {
  double from = 0;
  double to = 0;
  std::size_t count = 0;
  bool logarithmic = false;

  [[nodiscard]] double at(std::size_t index) const;
};

/// Reads {"from", "to", "count", "spacing"}.
Range read_range(const Node& node, std::size_t most);

/// The numbers of a range or a list, or a single one.
std::vector<double> read_values(const Node& node, std::size_t most);

}  // namespace yeecho::config
