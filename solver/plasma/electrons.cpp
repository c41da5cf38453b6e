// With s = Y at the right-hand cutoff, -Y at the left-hand one and 0 at the O mode's, a cutoff lies
// at X <1/(gamma - s)> = 1. A fluid with the mass g has it at X = g - s.

#include "solver/plasma/electrons.hpp"

#include <algorithm>
#include <utility>

#include "solver/plasma/maxwellian.hpp"

namespace yeecho {
namespace {

/// An error of the mass moves a cutoff by this fraction of the density's scale length.
constexpr double mass_tolerance = 5e-7;
/// Below this many eV the mass is the rest mass to all digits.
constexpr double coldest = 1e-11;

/// A very thin plasma has no right-hand cutoff, since the wave is absorbed first. It takes the mass
/// of the thinnest one that has.
double exact_mass(const Maxwellian& electrons, double s) {
  s = std::clamp(s, -1e3, 1.0);
  return s + 1 / electrons.real_mean(s);
}

}  // namespace

double Electrons::mass_at_cutoff(double temperature, double y) const {
  const double theta = temperature * (1 / rest_energy_ev);
  if (model == ElectronModel::mazzucato || temperature < coldest) return std::sqrt(1 + 5 * theta);
  return exact_mass(Maxwellian(theta), cutoff == Cutoff::o ? 0 : cutoff == Cutoff::right ? y : -y);
}

double Electrons::mass(double temperature, const LocalPlasma& cold) const {
  const double wc_squared = cold.wc_along_squared() + cold.wc_across_squared();
  if (model == ElectronModel::mazzucato || temperature < coldest || cutoff == Cutoff::o ||
      wc_squared == 0)
    return mass_at_cutoff(temperature, 0);
  const double theta = temperature * (1 / rest_energy_ev);
  const Maxwellian electrons(theta);
  const double ratio = cold.wp_squared / wc_squared;
  // The secant method, on a slope between -3 and -1. It is -1 to within 3 (theta / (1 - s))².
  double g = 1 + 2.5 * theta;
  double step = 0;
  double miss = 0;
  for (int round = 0; round < 20; ++round) {
    const double root = std::sqrt(1 + 4 * g * ratio);
    const double s = cutoff == Cutoff::right ? 2 * g / (1 + root) : -(1 + root) / (2 * ratio);
    const double before = std::exchange(miss, exact_mass(electrons, s) - g);
    step = round == 0 ? miss : miss / std::clamp((before - miss) / step, 1.0, 3.0);
    g += step;
    if (std::abs(step) < mass_tolerance ||
        (s < 1 && 3 * theta * theta * std::abs(step) < mass_tolerance * (1 - s) * (1 - s)))
      break;
  }
  return g;
}

}  // namespace yeecho
