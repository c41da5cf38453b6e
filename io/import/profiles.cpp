#include "io/import/profiles.hpp"

#include <fmt/format.h>

#include <cmath>

#include "io/import/equilibrium_data.hpp"
#include "io/limits.hpp"

namespace yeecho::importing {

std::string_view name_of(Coordinate coordinate) {
  switch (coordinate) {
    case Coordinate::psi_n:
      return "psi_n";
    case Coordinate::sqrt_psi_n:
      return "sqrt(psi_n)";
    case Coordinate::rho_tor:
      return "rho_tor_norm";
    case Coordinate::major_radius:
      return "major radius";
    case Coordinate::distance:
      break;
  }
  return "distance";
}

void add_row(Curve& curve, double position, double value, Sign sign,
             const std::function<std::string()>& place) {
  const std::vector<double>& before = curve.position;
  if (before.size() == limits::table_rows) {
    throw InputError(place(),
                     fmt::format("more rows than the limit of {}; thin them", before.size()));
  }
  if (!(std::abs(position) < 1e6 && std::abs(value) < 1e30)) {
    throw InputError(place(),
                     fmt::format("{:g} at {:g}, in SI units, is beyond any plasma; check the units",
                                 value, position));
  }
  if (sign == Sign::not_negative && value < 0) {
    throw InputError(
        place(),
        fmt::format("a density or temperature of {:g} is negative; correct the row or remove it",
                    value));
  }
  if (!before.empty() && std::abs(position - before.back()) < 1e-9) {
    throw InputError(place(),
                     fmt::format("the position {:g} repeats; keep one of the two rows", position));
  }
  if (before.size() >= 2 && (position > before.back()) != (before[1] > before[0])) {
    throw InputError(place(),
                     fmt::format("the position turns back, from {:g} to {:g}; sort the rows",
                                 before.back(), position));
  }
  curve.position.push_back(position);
  curve.values.push_back(value);
}

void check_complete(const Profiles& profiles, const TextFile& file) {
  if (profiles.density.values.empty()) {
    throw InputError(file.name,
                     fmt::format("this {} has no rows of electron density, ne", profiles.format));
  }
  if (profiles.density.values.size() == 1 || profiles.temperature.values.size() == 1) {
    throw InputError(file.name, "a profile has only one row; it needs two or more");
  }
}

Profiles parse_profiles(const TextFile& file, Prefer prefer) {
  if (is_geqdsk(file)) {
    throw InputError(file.name, "is a G-EQDSK, which holds no density; give it as --equilibrium");
  }
  if (is_pfile(file)) return parse_pfile(file);
  if (is_gacode(file)) return parse_gacode(file);
  return parse_table(file, prefer);
}

}  // namespace yeecho::importing
