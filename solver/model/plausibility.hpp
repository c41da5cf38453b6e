#pragma once

#include <optional>
#include <string>
#include <vector>

#include "solver/model/case.hpp"

namespace yeecho {

/// Looks for numbers in the wrong unit and says what was probably meant. What is only unlikely
/// gives a warning that starts with its key; what cannot be meant throws InputError.
std::vector<std::string> unit_warnings(const Case& spec, const PlasmaSamples& plasma);

/// A length or a frequency, with its key, whose unit is the likely reason that the grid is very
/// many wavelengths long, or a small part of one.
std::optional<std::string> doubtful_scale(const Case& spec);

/// The way out for a length that may not be in metres.
std::string if_not_metres(double length);

/// The problem with a table or a file whose x ends at `last`, if that is too far to be in metres.
std::optional<std::string> far_past_grid(const char* what, double last, double length);

}  // namespace yeecho
