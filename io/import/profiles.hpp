#pragma once
// What a profile file holds, whatever its format.

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "io/import/text.hpp"
#include "solver/core/warning.hpp"

namespace yeecho::importing {

/// What the profiles are given against. psi_n is the normalised poloidal flux, and rho_tor the
/// square root of the normalised toroidal flux.
enum class Coordinate { psi_n, sqrt_psi_n, rho_tor, major_radius, distance };

inline bool is_flux(Coordinate coordinate) { return coordinate <= Coordinate::rho_tor; }

std::string_view name_of(Coordinate coordinate);

/// Finite values against a coordinate that runs strictly one way.
struct Curve {
  std::vector<double> position;
  std::vector<double> values;
};

/// In SI units, with the temperature in eV. A curve has two rows or more, or none if it is absent.
struct Profiles {
  std::string format;
  Coordinate coordinate = Coordinate::psi_n;
  Curve density;
  Curve temperature;
  Curve toroidal_field;
  Warnings warnings;
  Curve own_radius = {};  ///< The major radius that the file itself gives to its flux surfaces.
  const char* flag = "--profiles";  ///< For messages.
};

enum class Sign { any, not_negative };

/// Appends a row, or throws InputError with `place()` if it does not fit the curve.
void add_row(Curve& curve, double position, double value, Sign sign,
             const std::function<std::string()>& place);

/// The same for the row that `lines` stands on.
inline void add_row(Curve& curve, double position, double value, Sign sign, const Lines& lines) {
  add_row(curve, position, value, sign, [&] { return lines.place(); });
}

/// Throws InputError unless every curve is long enough and the density is there.
void check_complete(const Profiles& profiles, const TextFile& file);

bool is_pfile(const TextFile& file);
Profiles parse_pfile(const TextFile& file);

bool is_gacode(const TextFile& file);
Profiles parse_gacode(const TextFile& file);

/// Which coordinate to take from a table that has columns of both kinds.
enum class Prefer { flux, space };

Profiles parse_table(const TextFile& file, Prefer prefer);

/// Tells the three formats apart by their content. All of these throw InputError.
Profiles parse_profiles(const TextFile& file, Prefer prefer);

}  // namespace yeecho::importing
