#include "io/import/cut.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "io/import/line.hpp"
#include "io/import/tabulate.hpp"

namespace yeecho::importing {
namespace {

constexpr double micrometres = 1e6;

void check_sight(const Sight& sight) {
  const auto check = [](const char* flag, std::optional<double> value, double low, double high) {
    if (value && !(*value >= low && *value <= high)) {
      throw InputError(
          flag, fmt::format("{:g} is outside {:g} to {:g}; give it in metres", *value, low, high));
    }
  };
  check("--antenna-r", sight.r, 1e-3, 50);
  check("--antenna-z", sight.z, -50, 50);
  check("--sol-decay", sight.sol_decay, 1e-5, 0.5);
}

void check_choices(const Profiles& profiles, bool has_equilibrium, const Sight& sight) {
  check_sight(sight);
  if (is_flux(profiles.coordinate) && !has_equilibrium) {
    throw InputError("--profiles", fmt::format("this {} is against {}, so it needs --equilibrium "
                                               "GFILE or --imas to place it",
                                               profiles.format, name_of(profiles.coordinate)));
  }
  if (profiles.coordinate == Coordinate::distance && !sight.r && (has_equilibrium || sight.z)) {
    throw InputError("--antenna-r", "is needed to place a table against distance in the machine");
  }
  const auto [low, high] = std::ranges::minmax(profiles.density.position);
  const bool impossible = (profiles.coordinate == Coordinate::major_radius && low <= 0) ||
                          (profiles.coordinate == Coordinate::sqrt_psi_n && low < 0);
  if (impossible || (is_flux(profiles.coordinate) ? low < -0.02 || high > 10 : high - low > 50)) {
    throw InputError("--profiles", fmt::format("the {} cannot run from {:g} to {:g}; check that "
                                               "column's name and unit",
                                               name_of(profiles.coordinate), low, high));
  }
}

/// Far enough out for the scrape-off layer to fade, to the next millimetre. Inboard, it keeps at
/// least half the major radius of the plasma's edge.
double default_antenna_r(const Line& line, const Curve& density, double sol_decay) {
  double edge = line.span_of(density).first;
  if (line.chord) edge = std::min(edge, line.x_at(line.separatrix_r()));
  const double r = line.r_at(edge - std::max(0.1, 10 * sol_decay));
  return std::max({rounded(r, 1e3), rounded(line.r_at(edge) / 2, 1e3), 1e-3});
}

/// The same, but not behind the wall if the density has faded enough there.
double antenna_inside(double wall_r, const Line& line, const Curve& density, double sol_decay) {
  // The band starts at a twentieth of the peak density, and there this fraction reflects 0.5%.
  constexpr double faded = 1e-3;
  const double usual = default_antenna_r(line, density, sol_decay);
  const double sign = outwards(line.side);
  const double at_wall = sign * std::floor(sign * wall_r * 1e3 - 1e-6) / 1e3;
  if (sign * (usual - at_wall) <= 0) return usual;
  const double x = line.x_at(at_wall);
  const double edge = line.span_of(density).first;
  const double there =
      Table("", density.position, density.values).at(line.position_at(std::max(x, edge))) *
      std::exp(std::min(x - edge, 0.0) / sol_decay);
  const bool has_room =
      x < line.x_at(line.separatrix_r()) && there <= faded * std::ranges::max(density.values);
  return has_room ? at_wall : usual;
}

/// The axis's R; but near the top or bottom of a shaped plasma, where that lies well up the far
/// side or outside, the deepest point.
double end_r(const Chord& chord, double axis_r) {
  const double least = chord.flux.psi_n.at(chord.flux.deepest).value;
  const bool axis_is_deep = axis_r > chord.inner && axis_r < chord.outer &&
                            chord.flux.psi_n.at(axis_r).value < (least + 1) / 2;
  return axis_is_deep ? axis_r : chord.flux.deepest;
}

/// A curve along the line. Outside its outermost row, it falls over `decay` if there is one.
Table along(const Line& line, const Curve& curve, double length, std::optional<double> decay) {
  const Table table("--profiles", curve.position, curve.values);
  const double edge = line.span_of(curve).first;
  const auto value_at = [&](double x) {
    const double fall = decay && x < edge ? std::exp((x - edge) / *decay) : 1;
    return fall * table.at(line.position_at(std::max(x, edge)));
  };
  std::vector<double> kept;
  if (is_flux(line.coordinate)) {
    kept.push_back(rounded(edge, micrometres));
  } else {
    for (const double position : curve.position) kept.push_back(line.x_of(position));
  }
  const auto [least, most] = std::ranges::minmax(curve.values);
  return tabulate(value_at, length, kept, {5e-5, 0.02 * std::max(most, -least)});
}

std::array<Profile, 3> field_along(const Line& line, double length) {
  const Field deep = line.chord->field(line.r_at(length));
  const Field edge = line.chord->field(line.separatrix_r());
  const Accuracy accuracy{5e-6, std::hypot(deep.phi, edge.r, edge.z)};
  const auto component = [&](std::size_t axis) {
    return tabulate([&](double x) { return line.field_at(x).at(axis); }, length, {}, accuracy);
  };
  return {component(0), component(1), component(2)};
}

void add_equilibrium(const Line& line, Cut& cut) {
  cut.plasma.magnetic_field = field_along(line, cut.length);
  cut.plasma.psi_n = tabulate([&](double x) { return line.chord->psi_n(line.r_at(x)); }, cut.length,
                              {}, {1e-5, 1});
  cut.separatrix = line.x_at(line.separatrix_r());
  cut.field_known_from =
      line.x_at(line.side == Side::outboard ? line.chord->known_to : line.chord->known_from);
}

void check_length(const Cut& cut, const Line& line) {
  if (cut.length < 1e-4 && cut.antenna) {
    throw InputError(
        "--antenna-r",
        fmt::format("looking from {:g} m, the plasma ends {:.4g} m behind the antenna; "
                    "move it out, or change --side",
                    line.antenna_r, -cut.length));
  }
}

void check_overlap(const Cut& cut, const Profiles& profiles, const Line& line) {
  check_length(cut, line);
  if (cut.measured_from >= cut.measured_to || cut.measured_to < 1e-4) {
    const auto [low, high] = std::ranges::minmax(profiles.density.position);
    throw InputError(
        profiles.flag,
        fmt::format("its rows, at a {} of {:g} to {:g}, are all off the line of sight, "
                    "which runs from {:.4g} to {:.4g}",
                    name_of(profiles.coordinate), low, high, line.position_at(0),
                    line.position_at(cut.length)));
  }
}

void add_warnings(Cut& cut, const Profiles& profiles) {
  const auto warn = [&](WarningCode code, const std::string& text) {
    cut.warnings.push_back({code, profiles.flag, text});
  };
  if (profiles.temperature.values.empty())
    warn("no_temperature", "there is no temperature, so the plasma is cold");
  if (!cut.separatrix) return;
  if (!profiles.toroidal_field.values.empty())
    warn("unused_columns", "the field is the equilibrium's, not the table's");
  if (cut.measured_from > std::max(*cut.separatrix, 0.0) + 1e-3) {
    warn("short_profile",
         fmt::format("the density stops {:.3g} m inside the separatrix, and its decay starts there",
                     cut.measured_from - *cut.separatrix));
  }
  if (cut.length - cut.measured_to > 0.25 * (cut.length - *cut.separatrix)) {
    warn("short_profile",
         fmt::format("the density stops at x = {:.4g} m, and is kept constant from there on",
                     cut.measured_to));
  }
}

}  // namespace

Cut cut_through(const Equilibrium& equilibrium, const Sight& sight) {
  constexpr double usual_gap = 0.1;
  check_sight(sight);
  const double z = sight.z.value_or(equilibrium.axis_z());
  Line line{Coordinate::psi_n, sight.side, equilibrium.chord(z)};
  Cut cut;
  cut.wall_r = equilibrium.wall_r(z, sight.side);
  const double usual =
      std::max(line.separatrix_r() + outwards(sight.side) * usual_gap, line.separatrix_r() / 2);
  line.antenna_r = sight.r.value_or(rounded(cut.wall_r.value_or(usual), 1e3));
  cut.antenna = Antenna{line.antenna_r, z, sight.side};
  cut.measured_to = cut.length =
      rounded(line.x_at(end_r(*line.chord, equilibrium.axis_r())), micrometres);
  check_length(cut, line);
  add_equilibrium(line, cut);
  return cut;
}

Cut cut_through(const Profiles& profiles, const std::optional<Equilibrium>& equilibrium,
                const Sight& sight) {
  check_choices(profiles, equilibrium.has_value(), sight);
  const double z = sight.z.value_or(equilibrium ? equilibrium->axis_z() : 0);
  Line line{profiles.coordinate, sight.side, {}};
  if (equilibrium) line.chord = equilibrium->chord(z);

  Cut cut;
  if (sight.r || profiles.coordinate != Coordinate::distance) {
    if (equilibrium) cut.wall_r = equilibrium->wall_r(z, sight.side);
    line.antenna_r = sight.r ? *sight.r
                     : cut.wall_r
                         ? antenna_inside(*cut.wall_r, line, profiles.density, sight.sol_decay)
                         : default_antenna_r(line, profiles.density, sight.sol_decay);
    cut.antenna = Antenna{line.antenna_r, z, sight.side};
  }
  const auto [first, last] = line.span_of(profiles.density);
  const double end = equilibrium ? line.x_at(end_r(*line.chord, equilibrium->axis_r())) : last;
  cut.length = rounded(end, micrometres);
  cut.measured_from = first;
  cut.measured_to = std::min(last, cut.length);
  check_overlap(cut, profiles, line);

  cut.plasma.density = along(line, profiles.density, cut.length, sight.sol_decay);
  if (!profiles.temperature.values.empty()) {
    cut.plasma.temperature = along(line, profiles.temperature, cut.length, sight.sol_decay);
  }
  if (line.chord) {
    add_equilibrium(line, cut);
  } else if (!profiles.toroidal_field.values.empty()) {
    Curve along_z = profiles.toroidal_field;
    for (double& value : along_z.values) value *= outwards(sight.side);
    cut.plasma.magnetic_field[2] = along(line, along_z, cut.length, std::nullopt);
  }
  add_warnings(cut, profiles);
  return cut;
}

}  // namespace yeecho::importing
