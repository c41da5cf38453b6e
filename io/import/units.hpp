#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace yeecho::importing {

enum class Dimension { none, length, density, temperature, field, frequency, time, signal };

/// What takes a value in `unit` to SI, or to eV; nothing if it is no unit of that dimension.
/// A density's unit may start with a power of ten: "10^19/m^3", "1e13 cm-3".
std::optional<double> unit_factor(Dimension dimension, std::string_view unit);

/// As unit_factor, but throws InputError with `place`, the quantity's `name` and the known units.
double required_unit_factor(Dimension dimension, std::string_view unit, const std::string& place,
                            std::string_view name);

/// Some units of the dimension, for a message.
std::string_view known_units(Dimension dimension);

/// `text` in lower case, with superscripts and the Greek letters of headings spelled in ASCII.
std::string spelled_out(std::string_view text);

}  // namespace yeecho::importing
