#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace yeecho {

/// A value that a result file keeps at its root.
using Attribute = std::variant<double, std::int64_t, std::string>;
using Attributes = std::map<std::string, Attribute>;

/// Values for other programs, in SI units. A dot in a name nests the value, as in "echo.amplitude".
using Quantity = std::variant<bool, std::int64_t, std::size_t, double, std::string,
                              std::vector<double>, std::vector<std::string>>;
using Quantities = std::vector<std::pair<std::string, Quantity>>;

struct SummaryLine {
  std::string topic;  ///< Empty for a line that goes on with the topic before it.
  std::string text;
  Quantities quantities = {};  ///< What the text says, with all digits.
};
using Summary = std::vector<SummaryLine>;

/// Three digits and an SI prefix, such as "50 GHz".
std::string format_si(double value, std::string_view unit);

/// Such as "0.25 s", "12 min" or "3.5 h".
std::string format_duration(double seconds);

}  // namespace yeecho
