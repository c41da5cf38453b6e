#pragma once
// Loops that take several numbers at a time, as the standard algorithms do not. A sweep runs them
// over the nodes of every case.

#include <span>

namespace yeecho {

/// There must be a value, and none may be NaN.
inline double highest_of(std::span<const double> values) {
  const double* const value = values.data();
  double highest = value[0];
#pragma omp simd reduction(max : highest) simdlen(8)
  for (std::size_t i = 0; i < values.size(); ++i) highest = highest > value[i] ? highest : value[i];
  return highest;
}

/// Whether all values are finite, and none is below `least`.
inline bool are_finite_from(double least, std::span<const double> values) {
  const double* const value = values.data();
  double faults = 0;
#pragma omp simd reduction(+ : faults) simdlen(8)
  for (std::size_t i = 0; i < values.size(); ++i) faults += value[i] < least ? 1 : 0 * value[i];
  return faults == 0;
}

}  // namespace yeecho
