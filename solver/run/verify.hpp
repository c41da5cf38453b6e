#pragma once

#include "solver/run/plan.hpp"
#include "solver/run/result.hpp"

namespace yeecho {

/// A run warns above this error, and `verify` fails above it by default.
inline constexpr double default_tolerance = 0.01;

/// The largest distance in the complex plane, co or cross, from the frequency-domain solution.
struct Deviation {
  double error = 0;  ///< Infinite if a value is not finite.
  double frequency = 0;
  std::size_t frequencies_checked = 0;
};

enum class Coverage { few_frequencies, whole_band };

/// Compares the reflection or the reception of a static plasma with the frequency-domain solution.
Deviation verify(const Plan& plan, const Result& result, Coverage coverage);

}  // namespace yeecho
