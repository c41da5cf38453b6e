#pragma once

#include <array>
#include <optional>
#include <vector>

#include "solver/model/fluctuation.hpp"
#include "solver/model/profile.hpp"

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
};

/// The plasma at t = 0, fluctuations included. Throws InputError, with the key and the x, where a
/// profile is not finite, or negative and not a field.
PlasmaSamples sample(const Plasma& plasma, std::vector<double> x);

}  // namespace yeecho
