#pragma once
// What a table's header says that each column holds.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/import/units.hpp"

namespace yeecho::importing {

enum class Quantity {
  psi_n,
  sqrt_psi_n,
  major_radius,
  distance,
  unclear_coordinate,  ///< "rho", "psi" or "radius": each has more than one meaning.
  density,
  temperature,
  toroidal_field,
  other
};

Dimension dimension_of(Quantity quantity);

struct Heading {
  std::string text;
  Quantity quantity = Quantity::other;
  std::string unit;
};

Heading to_heading(std::string_view cell);

/// A line that names a coordinate and the density.
struct Header {
  std::vector<Heading> headings;
  char separator = ' ';
};

std::optional<Header> to_header(std::string_view line);

/// If `line` is a row of units for the columns of `header`, and contradicts none that they have,
/// gives them those units and returns true.
bool take_units(Header& header, std::string_view line);

}  // namespace yeecho::importing
