#include "io/import/units.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "io/import/text.hpp"

namespace yeecho::importing {
namespace {

struct Unit {
  Dimension dimension;
  std::string_view spelling;
  double factor;
};

constexpr auto units = std::to_array<Unit>({
    {Dimension::none, "", 1},
    {Dimension::none, "-", 1},
    {Dimension::none, "1", 1},
    {Dimension::none, "%", 1e-2},
    {Dimension::none, "none", 1},
    {Dimension::none, "dimensionless", 1},
    {Dimension::none, "dn/n", 1},
    {Dimension::length, "m", 1},
    {Dimension::length, "meter", 1},
    {Dimension::length, "meters", 1},
    {Dimension::length, "metre", 1},
    {Dimension::length, "metres", 1},
    {Dimension::length, "cm", 1e-2},
    {Dimension::length, "mm", 1e-3},
    {Dimension::density, "m-3", 1},
    {Dimension::density, "/m3", 1},
    {Dimension::density, "m3", 1},
    {Dimension::density, "perm3", 1},
    {Dimension::density, "cm-3", 1e6},
    {Dimension::density, "/cm3", 1e6},
    {Dimension::density, "cm3", 1e6},
    {Dimension::density, "percm3", 1e6},
    {Dimension::density, "/cc", 1e6},
    {Dimension::temperature, "ev", 1},
    {Dimension::temperature, "kev", 1e3},
    {Dimension::field, "t", 1},
    {Dimension::field, "tesla", 1},
    {Dimension::field, "mt", 1e-3},
    {Dimension::field, "g", 1e-4},
    {Dimension::field, "gauss", 1e-4},
    {Dimension::field, "kg", 0.1},
    {Dimension::frequency, "hz", 1},
    {Dimension::frequency, "khz", 1e3},
    {Dimension::frequency, "mhz", 1e6},
    {Dimension::frequency, "ghz", 1e9},
    {Dimension::time, "s", 1},
    {Dimension::time, "sec", 1},
    {Dimension::time, "secs", 1},
    {Dimension::time, "second", 1},
    {Dimension::time, "seconds", 1},
    {Dimension::time, "milliseconds", 1e-3},
    {Dimension::time, "microseconds", 1e-6},
    {Dimension::time, "nanoseconds", 1e-9},
    {Dimension::time, "msec", 1e-3},
    {Dimension::time, "usec", 1e-6},
    {Dimension::time, "nsec", 1e-9},
    {Dimension::time, "ms", 1e-3},
    {Dimension::time, "us", 1e-6},
    {Dimension::time, "ns", 1e-9},
    {Dimension::signal, "", 1},
    {Dimension::signal, "-", 1},
    {Dimension::signal, "1", 1},
    {Dimension::signal, "au", 1},
    {Dimension::signal, "a.u.", 1},
    {Dimension::signal, "arb", 1},
    {Dimension::signal, "arb.", 1},
    {Dimension::signal, "arb.units", 1},
    {Dimension::signal, "counts", 1},
    {Dimension::signal, "v", 1},
    {Dimension::signal, "mv", 1e-3},
    {Dimension::signal, "uv", 1e-6},
});

/// The value of what stands before a density's unit, once carets are gone: "1019", "x1e19", "e19".
/// "10e19" is refused, since people write it for both 1e19 and 1e20.
std::optional<double> power_of_ten(std::string_view text) {
  if (text.empty() || text == "1") return 1;
  if (text.starts_with('x')) text.remove_prefix(1);
  for (const std::string_view base : {"1.0e", "1.e", "1e", "1d", "e", "10"}) {
    if (!text.starts_with(base)) continue;
    text.remove_prefix(base.size());
    if (text.starts_with('+')) text.remove_prefix(1);
    // Two digits that do not start with 0 tell 10^19 from a plain 1000.
    if (text.size() != 2 || text.starts_with('0') || !to_count(text)) break;
    return to_number(fmt::format("1e{}", text));
  }
  return std::nullopt;
}

}  // namespace

std::string_view known_units(Dimension dimension) {
  switch (dimension) {
    case Dimension::length:
      return "[m], [cm] or [mm]";
    case Dimension::density:
      return "[m^-3], [1e19 m^-3] or [cm^-3]";
    case Dimension::temperature:
      return "[eV] or [keV]";
    case Dimension::field:
      return "[T], [mT], [G] or [kG]";
    case Dimension::frequency:
      return "[Hz], [MHz] or [GHz]";
    case Dimension::time:
      return "[s], [ms], [us] or [ns]";
    case Dimension::signal:
      return "[V], [mV] or no unit";
    case Dimension::none:
      break;
  }
  return "no unit";
}

std::string spelled_out(std::string_view text) {
  static constexpr auto symbols = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"⁰", "0"},   {"¹", "1"},    {"²", "2"},      {"³", "3"},   {"⁴", "4"},   {"⁵", "5"},
      {"⁶", "6"},   {"⁷", "7"},    {"⁸", "8"},      {"⁹", "9"},   {"⁻", "-"},   {"−", "-"},
      {"×", "x"},   {"·", " "},    {"\u00A0", " "}, {"ψ", "psi"}, {"Ψ", "psi"}, {"ρ", "rho"},
      {"φ", "phi"}, {"√", "sqrt"}, {"µ", "u"},      {"μ", "u"},
  });
  std::string spelled;
  while (!text.empty()) {
    const auto* symbol = symbols.end();
    if (static_cast<unsigned char>(text.front()) >= 0x80) {
      symbol = std::ranges::find_if(symbols, [&](auto s) { return text.starts_with(s.first); });
    }
    const bool plain = symbol == symbols.end();
    spelled += plain ? text.substr(0, 1) : symbol->second;
    text.remove_prefix(plain ? 1 : symbol->first.size());
  }
  return lower_case(spelled);
}

std::optional<double> unit_factor(Dimension dimension, std::string_view unit) {
  std::string bare = spelled_out(unit);
  std::erase_if(bare, [](char c) {
    return std::string_view(" \t\r\n^*_${}()[]").find(c) != std::string_view::npos;
  });
  for (const Unit& known : units) {
    if (known.dimension != dimension || !bare.ends_with(known.spelling)) continue;
    const auto before = std::string_view(bare).substr(0, bare.size() - known.spelling.size());
    if (before.empty()) return known.factor;
    if (dimension != Dimension::density) continue;
    if (const auto power = power_of_ten(before)) return *power * known.factor;
  }
  return std::nullopt;
}

double required_unit_factor(Dimension dimension, std::string_view unit, const std::string& place,
                            std::string_view name) {
  if (const auto factor = unit_factor(dimension, unit)) return *factor;
  const std::string found = trimmed(unit).empty() ? "no unit, and units are never guessed"
                                                  : "the unknown unit " + in_quotes(unit);
  throw InputError(place, fmt::format("{} has {}; write {} after its name", in_quotes(name), found,
                                      known_units(dimension)));
}

}  // namespace yeecho::importing
