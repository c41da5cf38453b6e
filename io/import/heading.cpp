#include "io/import/heading.hpp"

#include <algorithm>
#include <array>

#include "io/import/cells.hpp"
#include "io/import/text.hpp"

namespace yeecho::importing {
namespace {

constexpr std::size_t longest_heading = 80;

/// Names with all but their letters and digits left out, between spaces.
struct Names {
  Quantity quantity;
  std::string_view names;
  char letter;  ///< Counts only beside a fitting unit: N may number the rows, and t be a time.
};

constexpr auto known = std::to_array<Names>({
    {Quantity::psi_n, " psin psinorm normalisedpsi normalizedpsi ", 0},
    {Quantity::sqrt_psi_n, " sqrtpsin sqrtpsinorm rhopol rhopolnorm rhop rhopoloidal rhopsi ", 0},
    {Quantity::rho_tor, " rhotornorm rhotorn sqrtphin sqrtphinorm ", 0},
    {Quantity::major_radius, " r rmaj rmajor rmid majorradius ", 0},
    {Quantity::distance, " x distance dist ", 'd'},
    {Quantity::unclear_coordinate, " rho rhon rhotor rhot psi sqrtpsi radius rmin minorradius ra ",
     0},
    {Quantity::density, " ne density dens electrondensity ", 'n'},
    {Quantity::temperature, " te temperature temp electrontemperature ", 't'},
    {Quantity::toroidal_field, " bt btor bphi toroidalfield magneticfield ", 'b'},
    {Quantity::frequency, " f freq frequency probingfrequency ", 0},
    {Quantity::in_phase, " i inphase re real ", 0},
    {Quantity::quadrature, " q quadrature im imag imaginary ", 0},
    {Quantity::chirp, " chirp chirpno chirpnumber chirpindex sweep sweepno sweepnumber sweepindex ",
     0},
    {Quantity::time, " t time ", 0},
});

bool is_letter_or_digit(char c) { return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9'); }

/// `name` is spelled out.
Quantity quantity_named(std::string_view name, std::string_view unit, Holds holds) {
  std::string key(name);
  std::erase_if(
      key, [](unsigned char c) { return c < 0x80 && !is_letter_or_digit(static_cast<char>(c)); });
  const std::string padded = " " + key + " ";
  for (const Names& entry : known) {
    if ((entry.quantity >= Quantity::frequency) != (holds == Holds::signal)) continue;
    if (entry.names.find(padded) != std::string_view::npos) return entry.quantity;
    if (key.size() == 1 && key[0] == entry.letter &&
        unit_factor(dimension_of(entry.quantity), unit)) {
      return entry.quantity;
    }
  }
  return Quantity::other;
}

Heading to_heading(std::string_view cell, Holds holds) {
  Heading heading{std::string(cell), Quantity::other, {}};
  if (cell.size() > longest_heading) return heading;
  const std::string spelled = spelled_out(cell);
  const std::string_view text = spelled;

  // A name and then a unit that fits it: "R_m", "Te in keV", "ne (10^19 m^-3)".
  for (std::size_t split = 1; split < text.size(); ++split) {
    if (is_letter_or_digit(text[split]) || !is_letter_or_digit(text[split - 1])) continue;
    std::string_view unit = trimmed(text.substr(split));
    for (const std::string_view separator : {"/", ",", "in "}) {
      if (unit.starts_with(separator)) unit = trimmed(unit.substr(separator.size()));
    }
    // "ne * 1e19" could mean either of two scalings.
    if (unit.starts_with('*')) continue;
    const Quantity quantity = quantity_named(text.substr(0, split), unit, holds);
    if (quantity != Quantity::other && unit_factor(dimension_of(quantity), unit)) {
      return {heading.text, quantity, std::string(unit)};
    }
  }
  heading.quantity = quantity_named(text, "", holds);
  if (heading.quantity != Quantity::other) return heading;

  // A name with an unknown unit, which must not pass for some other column.
  const std::size_t bracket = text.find_first_of("([");
  if (bracket == std::string_view::npos) return heading;
  heading.unit = text.substr(bracket);
  heading.quantity = quantity_named(text.substr(0, bracket), heading.unit, holds);
  return heading;
}

bool is_bracketed(std::string_view word) { return word.starts_with('(') || word.starts_with('['); }

/// Between blanks, a heading may be several words: "major radius [m]", "ne / 1e19 m^-3".
std::vector<std::string> group_words(const std::vector<std::string_view>& words, Holds holds) {
  constexpr std::size_t most_words = 4;
  std::vector<std::string> cells;
  for (std::size_t first = 0; first < words.size();) {
    std::string joined(words[first]);
    cells.push_back(joined);
    std::size_t next = first + 1;
    for (std::size_t last = next; last < std::min(first + most_words, words.size()); ++last) {
      joined.append(" ").append(words[last]);
      const Heading heading = to_heading(joined, holds);
      const bool fits =
          heading.quantity != Quantity::other &&
          (heading.unit.empty() || unit_factor(dimension_of(heading.quantity), heading.unit));
      if (fits || (last == next && is_bracketed(words[last]))) {
        cells.back() = joined;
        next = last + 1;
      }
    }
    first = next;
  }
  return cells;
}

}  // namespace

Dimension dimension_of(Quantity quantity) {
  switch (quantity) {
    case Quantity::major_radius:
    case Quantity::distance:
      return Dimension::length;
    case Quantity::density:
      return Dimension::density;
    case Quantity::temperature:
      return Dimension::temperature;
    case Quantity::toroidal_field:
      return Dimension::field;
    case Quantity::frequency:
      return Dimension::frequency;
    case Quantity::in_phase:
    case Quantity::quadrature:
      return Dimension::signal;
    case Quantity::time:
      return Dimension::time;
    default:
      return Dimension::none;
  }
}

std::optional<Header> to_header(std::string_view line, Holds holds) {
  for (const char separator : separators) {
    const std::vector<std::string_view> cells = split_cells(uncommented(line), separator);
    if (cells.size() < 2) continue;
    Header header{{}, separator, holds};
    if (separator == ' ') {
      for (const std::string& cell : group_words(cells, holds))
        header.headings.push_back(to_heading(cell, holds));
    } else {
      for (const std::string_view cell : cells) header.headings.push_back(to_heading(cell, holds));
    }
    const auto is_partner = [](const Heading& h) {
      return h.quantity <= Quantity::unclear_coordinate || h.quantity == Quantity::in_phase;
    };
    if (std::ranges::any_of(header.headings, is_partner) &&
        std::ranges::count(header.headings, main_quantity(holds), &Heading::quantity) > 0) {
      return header;
    }
  }
  return std::nullopt;
}

bool take_units(Header& header, std::string_view line) {
  const std::vector<std::string_view> cells = split_cells(uncommented(line), header.separator);
  const Quantity main = main_quantity(header.holds);
  const auto column = static_cast<std::size_t>(
      std::ranges::find(header.headings, main, &Heading::quantity) - header.headings.begin());
  if (cells.size() > header.headings.size() || column >= cells.size() ||
      !unit_factor(dimension_of(main), cells[column])) {
    return false;
  }
  Header with_units = header;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    Heading& heading = with_units.headings[i];
    const Dimension dimension = dimension_of(heading.quantity);
    if (heading.unit.empty()) {
      heading.unit = cells[i];
    } else if (dimension != Dimension::none && !cells[i].empty() &&
               unit_factor(dimension, heading.unit) != unit_factor(dimension, cells[i])) {
      return false;
    }
    if (heading.quantity == Quantity::other) {
      heading.quantity = quantity_named(spelled_out(heading.text), heading.unit, header.holds);
    }
  }
  header = std::move(with_units);
  return true;
}

}  // namespace yeecho::importing
