#include "solver/plasma/turbulence_spectrum.hpp"

#include <algorithm>
#include <cmath>

namespace yeecho {
namespace {

/// A Gaussian spectrum has fallen to 1e-4 at a wavenumber of this many over the correlation length.
constexpr double gaussian_reach = 6;
/// A power law that is made of eddies has no sharp end, and reaches to this many times k_max.
constexpr double soft_end = 1.5;

/// The highest wavenumber, times the correlation length.
double reach_of(const Turbulence& turbulence) {
  if (!turbulence.power_law) return gaussian_reach;
  return soft_end * turbulence.power_law->k_max * turbulence.correlation_length;
}

}  // namespace

double highest_wavenumber(const Turbulence& turbulence) {
  if (!turbulence.poloidal && turbulence.power_law) return turbulence.power_law->k_max;
  const double slope = turbulence.poloidal ? turbulence.poloidal->slope : 0;
  return std::hypot(reach_of(turbulence) / turbulence.correlation_length,
                    slope * highest_poloidal_wavenumber(turbulence));
}

double highest_poloidal_wavenumber(const Turbulence& turbulence) {
  if (!turbulence.poloidal) return 0;
  return turbulence.poloidal->wavenumber +
         reach_of(turbulence) / turbulence.poloidal->correlation_length;
}

// Along a line, eddies of the size 2 sqrt(u) have the spectrum exp(-u k² L²), and
//     (1 + k² L²)^(-p/2) = ∫ u^(p/2) exp(-u) exp(-u k² L²) d(ln u) / Γ(p/2).
// The trapezoidal rule gives that integral to 5%. The smallest eddies stand for all smaller ones.
std::vector<EddySize> eddy_sizes(const Turbulence& turbulence) {
  if (!turbulence.power_law) return {{1, 1}};
  const double index = std::min(turbulence.power_law->index, 100.0);
  const double ratio = index <= 3 ? 4 : 2;  // From one u to the next.
  const double smallest = std::pow(turbulence.power_law->k_max * turbulence.correlation_length, -2);
  std::vector<EddySize> sizes;
  double total = 0;
  for (int step = 0; smallest * std::pow(ratio, step) < 6 + index; ++step) {
    const double u = smallest * std::pow(ratio, step);
    const double weight = step == 0 ? 1 : 1 - std::pow(ratio, -index / 2);
    sizes.push_back({2 * std::sqrt(u), weight * std::pow(u, (index - 1) / 2) * std::exp(-u)});
    total += sizes.back().variance;
  }
  for (EddySize& one : sizes) one.variance /= total;
  return sizes;
}

double poloidal_power(const Turbulence& turbulence, double wavenumber) {
  const Poloidal& poloidal = turbulence.poloidal.value();
  const double across = poloidal.slope * wavenumber * turbulence.correlation_length;
  double power = 0;
  for (const auto& [size, variance] : eddy_sizes(turbulence)) {
    for (const double peak : {-poloidal.wavenumber, poloidal.wavenumber}) {
      const double along = (wavenumber - peak) * poloidal.correlation_length;
      power +=
          variance * size * size * std::exp(-std::pow(size * std::hypot(across, along), 2) / 4);
    }
  }
  return power;
}

}  // namespace yeecho
