#include "solver/experiment/polarization.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "solver/core/constants.hpp"
#include "solver/core/errors.hpp"

#include "solver/core/reductions.hpp"

namespace yeecho {
namespace {

/// Plasma below this fraction of the lowest cutoff density hardly separates the two modes.
constexpr double edge_density = 0.1;
/// A launch that gives the named mode less of its power gets a warning.
constexpr double pure_enough = 0.9;

/// Where the wave first meets plasma that matters to it, or the densest place if there is none.
std::size_t plasma_edge(const PlasmaSamples& plasma, const Band& band) {
  const double densest = highest_of(plasma.density);
  const double enough = std::min(densest, edge_density * cutoff_density(band.low));
  return std::ranges::find_if(plasma.density, [&](double n) { return n >= enough; }) -
         plasma.density.begin();
}

std::array<double, 3> defining_field(const Experiment& experiment) {
  std::array<double, 3> field{};
  std::ranges::transform(experiment.plasma.magnetic_field, field.begin(), [&](const Profile& part) {
    return sample(part, {&experiment.source.aligned_at, 1}).front();
  });
  return field;
}

}  // namespace

Cutoff cutoff_launched(const Experiment& experiment) {
  const auto* angle = std::get_if<double>(&experiment.source.polarization);
  if (angle == nullptr && std::get<Mode>(experiment.source.polarization) == Mode::o)
    return Cutoff::o;
  const LocalPlasma local = local_plasma(0, defining_field(experiment));
  if (angle != nullptr) {
    const auto [across, along] =
        AntennaFrame(*angle * pi / 180).from_user(local.wc[1], local.wc[2]);
    if (std::abs(along) >= std::abs(across)) return Cutoff::o;
  }
  return 2 * pi * experiment.band().high > local.wc_size() ? Cutoff::right : Cutoff::left;
}

Equations equations_for(const PlasmaSamples& plasma, double angle) {
  constexpr double rounding = 1e-14;
  if (!plasma.has_field()) return Equations::o_mode;
  const AntennaFrame frame(angle);
  const auto& [bx, by, bz] = plasma.magnetic_field;
  bool along = false;
  bool across = false;
  for (std::size_t i = 0; i < bx.size(); ++i) {
    if (bx[i] != 0) return Equations::full;
    const auto [y, z] = frame.from_user(by[i], bz[i]);
    along |= std::abs(z) > rounding * std::abs(y);
    across |= std::abs(y) > rounding * std::abs(z);
    if (along && across) break;
  }
  return !across ? Equations::o_mode : !along ? Equations::x_mode : Equations::full;
}

Polarization polarization_of(const Experiment& experiment, const PlasmaSamples& plasma) {
  const Source& source = experiment.source;
  Polarization launched;
  const Mode* named = std::get_if<Mode>(&source.polarization);
  if (named != nullptr) {
    const auto [x, y, z] = defining_field(experiment);
    launched.angle = (y == 0 && z == 0 ? 0 : std::atan2(y, z)) + (*named == Mode::x ? pi / 2 : 0);
    launched.mode = *named;
  } else {
    launched.angle = std::get<double>(source.polarization) * pi / 180;
  }

  const std::size_t edge = plasma_edge(plasma, experiment.band());
  const auto& [bx, by, bz] = plasma.magnetic_field;
  const auto [across, along] = AntennaFrame(launched.angle).from_user(by[edge], bz[edge]);
  const double o_fraction = along * along / (along * along + across * across);
  // An even split counts as O.
  if (named == nullptr) launched.mode = o_fraction < 0.499 ? Mode::x : Mode::o;
  const double fraction = launched.mode == Mode::o ? o_fraction : 1 - o_fraction;
  launched.is_pure = !(fraction < pure_enough);
  if (named == nullptr) return launched;

  const auto warn = [&](WarningCode code, std::string text) {
    launched.warnings.push_back({code, "source.polarization", std::move(text)});
  };
  if (std::abs(bx[edge]) > std::hypot(along, across)) {
    warn("no_such_mode",
         fmt::format("at x = {:.4g} m the field is mostly along the line of sight, where there is "
                     "no {} mode: the linear wave splits into the circular R and L waves",
                     plasma.x[edge], name_of(*named)));
  } else if (!launched.is_pure) {
    warn("mixed_launch",
         fmt::format("only {:.0f}% of the power is {} mode where the plasma begins; set "
                     "source.aligned_at_m to {:.4g} to match the field there",
                     100 * fraction, name_of(*named), plasma.x[edge]));
  } else if (*named == Mode::x && equations_for(plasma, launched.angle) == Equations::o_mode) {
    warn("no_such_mode",
         "without a magnetic field there is no X mode, and this wave is like the O mode; set "
         "plasma.magnetic_field_T");
  }
  return launched;
}

}  // namespace yeecho
