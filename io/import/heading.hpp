#pragma once
// What a table's header says that each column holds.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/import/units.hpp"

namespace yeecho::importing {

/// The kinds of table. Each has its own names for columns.
enum class Holds { profiles, signal };

enum class Quantity {
  psi_n,
  sqrt_psi_n,
  rho_tor,
  major_radius,
  distance,
  unclear_coordinate,  ///< "rho", "psi" or "radius": each has more than one meaning.
  density,
  temperature,
  toroidal_field,
  frequency,  ///< This and the next four are those of a signal.
  in_phase,
  quadrature,
  chirp,
  time,
  other
};

/// The column that every table of a kind has, with a unit.
inline Quantity main_quantity(Holds holds) {
  return holds == Holds::signal ? Quantity::frequency : Quantity::density;
}

Dimension dimension_of(Quantity quantity);

struct Heading {
  std::string text;
  Quantity quantity = Quantity::other;
  std::string unit;
};

/// A line that names a coordinate and the density, or the frequency and I.
struct Header {
  std::vector<Heading> headings;
  char separator = ' ';
  Holds holds = Holds::profiles;
};

std::optional<Header> to_header(std::string_view line, Holds holds);

/// If `line` is a row of units for the columns of `header`, and contradicts none that they have,
/// gives them those units and returns true.
bool take_units(Header& header, std::string_view line);

}  // namespace yeecho::importing
