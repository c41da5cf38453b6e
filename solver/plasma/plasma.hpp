#pragma once

#include <array>
#include <optional>
#include <vector>

#include "solver/plasma/electrons.hpp"
#include "solver/plasma/fluctuation.hpp"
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
  /// The normalised poloidal flux. Its contours are the flux surfaces. Without it, they are the
  /// lines of constant x.
  std::optional<Profile> psi_n = {};
  double depth = 1;  ///< The surfaces are followed from x = 0 to here.
  Electrons electrons = {};
};

/// Whether it is given a temperature.
bool is_hot(const Plasma& plasma);

/// Without the fluctuations, but with any replay that may be the total density.
Plasma mean_of(Plasma plasma);

/// Whether the density depends on time.
bool changes(const Plasma& plasma);
bool changes(const Fluctuation& term);

/// Such a term may be the total density.
bool is_absolute_replay(const Fluctuation& term);

/// The highest speed along the flux surfaces that cross the line of sight up to this x.
double fastest_flow(const Turbulence& turbulence, double depth = HUGE_VAL);

/// A plasma's values at the positions `x`, at one moment. They may lie off the line of sight.
struct PlasmaSamples {
  std::vector<double> x;
  std::vector<double> density;
  SharedValues temperature;
  SharedValues collision_rate;
  std::array<SharedValues, 3> magnetic_field;
  Electrons electrons = {};
  SharedValues mass = {};  ///< Over the rest mass. It is empty for a cold plasma.

  /// Sets the masses, which depend on the density without its fluctuations.
  void weigh(const Electrons& model, const SharedValues& mean_density);
  [[nodiscard]] double mass_at(std::size_t i) const { return mass.empty() ? 1 : mass[i]; }

  [[nodiscard]] bool has_field() const {
    return !std::ranges::all_of(magnetic_field, &SharedValues::is_zero);
  }

  /// For positions that are evenly spaced from 0.
  [[nodiscard]] double spacing() const { return x.back() / static_cast<double>(x.size() - 1); }

  [[nodiscard]] LocalPlasma local(std::size_t i) const { return local(i, density[i]); }

  /// The same with another density.
  [[nodiscard]] LocalPlasma local(std::size_t i, double other_density) const {
    const auto& [bx, by, bz] = magnetic_field;
    return local_plasma(other_density, {bx[i], by[i], bz[i]}, mass_at(i), collision_rate[i]);
  }
};

/// The plasma at t = 0, fluctuations included. Throws InputError, with the key and the place, where
/// a profile is not finite, or negative and not a field.
PlasmaSamples sample(const Plasma& plasma, std::vector<double> x,
                     const std::vector<double>& y = {});

/// "x = 0.1 m", with y if there is one.
std::string place_in_words(std::span<const double> x, std::span<const double> y, std::size_t i);

}  // namespace yeecho
