#pragma once
// The solvers step a cold fluid. A temperature enters it as a larger mass of the electrons.

#include <array>

#include "solver/plasma/local_plasma.hpp"

namespace yeecho {

inline constexpr double rest_energy_ev =
    electron_mass * speed_of_light * speed_of_light / elementary_charge;

/// The O mode's cutoff, or one of the X mode's two.
enum class Cutoff { o, right, left };
inline constexpr std::array cutoff_names{"O", "right", "left"};

enum class ElectronModel { relativistic, mazzucato };

inline const char* name_of(ElectronModel model) {
  return model == ElectronModel::relativistic ? "relativistic" : "mazzucato";
}

/// Each mass is in units of the rest mass, and each temperature in eV.
struct Electrons {
  ElectronModel model = ElectronModel::relativistic;
  Cutoff cutoff = Cutoff::o;  ///< The relativistic mass puts this one exactly right.

  /// At the cutoff of a wave with Y = wc/w, for the rest mass.
  [[nodiscard]] double mass_at_cutoff(double temperature, double y) const;

  /// For the frequency that this plasma reflects. `cold` has the rest mass.
  [[nodiscard]] double mass(double temperature, const LocalPlasma& cold) const;

  bool operator==(const Electrons&) const = default;
};

}  // namespace yeecho
