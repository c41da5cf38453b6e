#include "solver/model/launch.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "solver/model/constants.hpp"
#include "solver/model/errors.hpp"

namespace yeecho {
namespace {

/// Where the wave first meets plasma that matters to it, or the densest place if there is none.
std::size_t plasma_edge(const PlasmaSamples& plasma, const Band& band) {
  const double densest = *std::ranges::max_element(plasma.density);
  const double enough = std::min(densest, 0.1 * cutoff_density(band.low));
  return std::ranges::find_if(plasma.density, [&](double n) { return n >= enough; }) -
         plasma.density.begin();
}

}  // namespace

Band band_of(const Source& source) {
  if (const auto* pulse = std::get_if<Pulse>(&source.signal)) return {pulse->low, pulse->high};
  if (const auto* chirp = std::get_if<Chirp>(&source.signal)) {
    return {std::min(chirp->first, chirp->last), std::max(chirp->first, chirp->last)};
  }
  const auto [low, high] = std::ranges::minmax(std::get<Comb>(source.signal).frequencies);
  return {low, high};
}

CellType cell_type_of(const PlasmaSamples& plasma, double angle) {
  constexpr double rounding = 1e-14;
  const AntennaFrame frame(angle);
  const auto& [bx, by, bz] = plasma.magnetic_field;
  bool along = false;
  bool across = false;
  for (std::size_t i = 0; i < bx.size(); ++i) {
    if (bx[i] != 0) return CellType::full;
    const auto [y, z] = frame.from_user(by[i], bz[i]);
    along |= std::abs(z) > rounding * std::abs(y);
    across |= std::abs(y) > rounding * std::abs(z);
  }
  return !across ? CellType::o : !along ? CellType::x : CellType::full;
}

Launch launch_of(const Case& spec, const PlasmaSamples& plasma) {
  const Source& source = spec.source;
  Launch launch;
  const Mode* named = std::get_if<Mode>(&source.polarization);
  if (named != nullptr) {
    const auto at_aligned = [&](int axis) {
      return sample(spec.plasma.magnetic_field[axis], {&source.aligned_at, 1})[0];
    };
    const double y = at_aligned(1);
    const double z = at_aligned(2);
    launch.angle = (y == 0 && z == 0 ? 0 : std::atan2(y, z)) + (*named == Mode::x ? pi / 2 : 0);
    launch.mode = *named;
  } else {
    launch.angle = std::get<double>(source.polarization) * pi / 180;
  }

  const std::size_t edge = plasma_edge(plasma, band_of(source));
  const auto& [bx, by, bz] = plasma.magnetic_field;
  const auto [across, along] = AntennaFrame(launch.angle).from_user(by[edge], bz[edge]);
  const double o_share = along * along / (along * along + across * across);
  if (named == nullptr) {
    launch.mode = o_share < 0.499 ? Mode::x : Mode::o;
    return launch;
  }

  const char* name = *named == Mode::o ? "O" : "X";
  const double share = *named == Mode::o ? o_share : 1 - o_share;
  if (std::abs(bx[edge]) > std::hypot(along, across)) {
    launch.warnings.push_back(
        fmt::format("source.polarization: at x = {:.4g} m the field is mostly along the line of "
                    "sight, where there is no {} mode: "
                    "the linear wave splits into the circular R and L waves",
                    plasma.x[edge], name));
  } else if (share < 0.9) {
    launch.warnings.push_back(fmt::format(
        "source.polarization: only {:.0f}% of the power is {} mode where the plasma begins; set "
        "source.aligned_at_m to {:.4g} to match the field there",
        100 * share, name, plasma.x[edge]));
  } else if (*named == Mode::x && cell_type_of(plasma, launch.angle) == CellType::o) {
    launch.warnings.emplace_back(
        "source.polarization: without a magnetic field there is no X mode, and this wave is like "
        "the O "
        "mode; set plasma.magnetic_field_T");
  }
  return launch;
}

}  // namespace yeecho
