#pragma once
// A sweep runs these over the nodes or the steps of every case. They take several numbers at a
// time, as the standard algorithms do not.

#include <span>

namespace yeecho {

/// There must be a value, and none may be NaN.
double highest_of(std::span<const double> values);

/// Whether all values are finite, and none is below `least`.
bool are_finite_from(double least, std::span<const double> values);

/// The sum of the absolute values. Its rounding depends on the processor.
double summed_sizes(std::span<const double> values);

}  // namespace yeecho
