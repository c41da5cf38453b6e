#include "solver/core/summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace yeecho {

std::string format_si(double value, std::string_view unit) {
  constexpr std::array prefixes{"f", "p", "n", "µ", "m", "", "k", "M", "G", "T"};
  constexpr double unprefixed = 5;
  if (value == 0 || !std::isfinite(value)) return fmt::format("{} {}", value, unit);
  const double thousands = std::clamp(std::floor(std::log10(std::abs(value) / 0.9995) / 3),
                                      -unprefixed, prefixes.size() - 1 - unprefixed);
  return fmt::format("{:.3g} {}{}", value / std::pow(1000, thousands),
                     prefixes.at(static_cast<std::size_t>(thousands + unprefixed)), unit);
}

std::string format_duration(double seconds) {
  if (seconds < 99.5) return fmt::format("{:.2g} s", seconds);
  if (seconds < 99.5 * 60) return fmt::format("{:.2g} min", seconds / 60);
  if (seconds < 99.5 * 3600) return fmt::format("{:.2g} h", seconds / 3600);
  return fmt::format("{:.0f} days", seconds / 86400);
}

}  // namespace yeecho
