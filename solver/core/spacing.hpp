#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

namespace yeecho {

/// `count` values from `first` to `last`, both included exactly.
inline std::vector<double> evenly_spaced(double first, double last, std::size_t count) {
  std::vector<double> values(count, first);
  if (count < 2) return values;
  const double step = (last - first) / static_cast<double>(count - 1);
  for (std::size_t i = 1; i < count; ++i) values[i] = first + step * static_cast<double>(i);
  values.back() = last;
  return values;
}

/// Whether each value is above the one before. NaN is not.
inline bool rises(const std::vector<double>& values) {
  return std::ranges::adjacent_find(values, [](double a, double b) { return !(a < b); }) ==
         values.end();
}

}  // namespace yeecho
