#pragma once
// Looks for numbers in the wrong unit, and says what was probably meant.

#include <optional>
#include <string>

#include "solver/core/warning.hpp"
#include "solver/experiment/experiment.hpp"

namespace yeecho {

/// What is only unlikely gives a warning. What cannot be meant throws InputError.
Warnings unit_warnings(const Experiment& experiment);

/// A length or a frequency whose unit is the likely reason that the line of sight is very many
/// wavelengths long, or a small part of one.
std::optional<Warning> doubtful_scale(const Experiment& experiment);

/// The way out for a length that may not be in metres.
std::string if_not_metres(double length);

/// A warning for a table or a file whose x ends at `last`, if that is too far to be in metres.
Warnings check_extent(const std::string& key, const char* what, double last, double length);

inline Warning doubtful_unit(std::string key, std::string text) {
  return {"doubtful_unit", std::move(key), std::move(text)};
}

/// The part of unit_warnings() that looks at the fluctuations and the displacement.
Warnings fluctuation_warnings(const Experiment& experiment);

}  // namespace yeecho
