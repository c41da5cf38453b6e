// Profiles from a plain table.

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "io/import/profiles.hpp"
#include "io/import/table_reader.hpp"

namespace yeecho::importing {
namespace {

std::pair<Coordinate, Column> coordinate_of(const TableReader& table, Prefer prefer) {
  auto order = std::to_array<std::pair<Quantity, Coordinate>>(
      {{Quantity::psi_n, Coordinate::psi_n},
       {Quantity::sqrt_psi_n, Coordinate::sqrt_psi_n},
       {Quantity::rho_tor, Coordinate::rho_tor},
       {Quantity::major_radius, Coordinate::major_radius},
       {Quantity::distance, Coordinate::distance}});
  if (prefer == Prefer::space) std::ranges::rotate(order, order.begin() + 3);
  for (const auto& [quantity, coordinate] : order) {
    if (const auto column = table.find(quantity)) return {coordinate, *column};
  }
  const auto unclear =
      std::ranges::find(table.headings(), Quantity::unclear_coordinate, &Heading::quantity);
  throw InputError(
      table.place(),
      fmt::format("{} is not a coordinate that can be placed without a guess; use psi_n "
                  "(normalised poloidal flux), rho_pol (its square root), rho_tor_norm (the same "
                  "for toroidal flux), R (major radius) or x (distance from the antenna)",
                  in_quotes(unclear->text)));
}

/// A column of R beside the flux. It only serves as a check, so a fault in it just leaves it out.
Curve own_radius(const TableReader& table, const Column& flux) {
  Curve radius;
  try {
    const auto column = table.find(Quantity::major_radius);
    if (!column) return {};
    table.read({flux, *column}, [&](std::span<const double> row, const Lines& lines) {
      add_row(radius, row[0], row[1], Sign::any, lines);
    });
  } catch (const InputError&) {
    return {};
  }
  return radius;
}

}  // namespace

Profiles parse_table(const TextFile& file, Prefer prefer) {
  const TableReader table(
      file, Holds::profiles,
      "is neither a p-file nor input.gacode, and has no header such as \"R [m], ne [1e19 m^-3], Te "
      "[keV]\" that names a coordinate (x, R, psi_n, rho_pol or rho_tor_norm) and the density");
  Profiles profiles;
  profiles.format = "table";
  std::vector<Column> used(1);
  std::tie(profiles.coordinate, used[0]) = coordinate_of(table, prefer);
  std::vector<Curve*> curves;
  for (const auto& [quantity, curve] :
       {std::pair{Quantity::density, &profiles.density},
        std::pair{Quantity::temperature, &profiles.temperature},
        std::pair{Quantity::toroidal_field, &profiles.toroidal_field}}) {
    if (const auto column = table.find(quantity)) {
      used.push_back(*column);
      curves.push_back(curve);
    }
  }

  table.read(used, [&](std::span<const double> row, const Lines& lines) {
    for (std::size_t i = 0; i < curves.size(); ++i) {
      const Sign sign = curves[i] == &profiles.toroidal_field ? Sign::any : Sign::not_negative;
      add_row(*curves[i], row[0], row[i + 1], sign, lines);
    }
  });
  check_complete(profiles, file);
  if (is_flux(profiles.coordinate)) profiles.own_radius = own_radius(table, used[0]);
  profiles.warnings = table.warnings();
  return profiles;
}

}  // namespace yeecho::importing
