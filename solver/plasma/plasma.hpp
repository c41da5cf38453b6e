#pragma once

#include <array>
#include <optional>
#include <vector>

#include "solver/plasma/fluctuation.hpp"
#include "solver/plasma/local_plasma.hpp"
#include "solver/plasma/profile.hpp"

namespace yeecho {

/// The plasma as the user describes it, in SI units with the temperature in eV.
struct Plasma {
  Profile density = 0.0;
  Profile temperature = 0.0;
  Profile collision_rate = 0.0;
  std::array<Profile, 3> magnetic_field{0.0, 0.0, 0.0};
  std::optional<Formula> displacement;
  std::optional<double> max_density;
  std::vector<Fluctuation> fluctuations;
  std::optional<Profile> psi_n = {};  ///< The normalised poloidal flux. It only labels results.
};

/// Whether the density depends on time.
bool changes(const Plasma& plasma);
bool changes(const Fluctuation& term);

/// A plasma's values at the positions `x`, at one moment.
struct PlasmaSamples {
  std::vector<double> x;
  std::vector<double> density;
  std::vector<double> temperature;
  std::vector<double> collision_rate;
  std::array<std::vector<double>, 3> magnetic_field;

  /// For positions that are evenly spaced from 0.
  [[nodiscard]] double spacing() const { return x.back() / static_cast<double>(x.size() - 1); }

  [[nodiscard]] LocalPlasma local(std::size_t i) const { return local(i, density[i]); }

  /// The same with another density.
  [[nodiscard]] LocalPlasma local(std::size_t i, double other_density) const {
    const auto& [bx, by, bz] = magnetic_field;
    return local_plasma(other_density, temperature[i], {bx[i], by[i], bz[i]}, collision_rate[i]);
  }
};

/// The plasma at t = 0, fluctuations included. Throws InputError, with the key and the x, where a
/// profile is not finite, or negative and not a field.
PlasmaSamples sample(const Plasma& plasma, std::vector<double> x);

}  // namespace yeecho
