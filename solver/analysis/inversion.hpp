#pragma once
// From the echo back to the density profile.

#include <optional>
#include <span>
#include <vector>

#include "solver/analysis/layers.hpp"
#include "solver/analysis/reduction.hpp"

namespace yeecho {

/// What the inversion may assume.
struct Assumptions {
  std::optional<double> edge;  ///< Where the plasma begins, if its density there is not known.
  bool cold = false;           ///< Ignore the temperature.
  std::optional<Cutoff> cutoff = {};  ///< Of the X mode, if the band is not to decide.
  double field_error = 0;             ///< Relative.
  Search search = {};                 ///< How to find the echo.
};

/// The X mode is taken to meet its right-hand cutoff if any of the band lies above the cyclotron
/// frequency where the plasma begins.
Cutoff cutoff_met(const PlasmaSamples& plasma, Mode mode, double highest_frequency,
                  const Assumptions& assumptions);

/// The frequencies at which the first fringe can lie. There are none if the field does not rise
/// inwards by enough to place it.
std::optional<Band> fringe_search(const PlasmaSamples& plasma);

/// Where each frequency is reflected, and the density there; NaN where that is not known.
struct Cutoffs {
  std::vector<double> x;
  std::vector<double> density;
};

struct Inversion : Cutoffs {
  std::vector<double> x_error;  ///< One standard deviation.
  std::vector<Flag> flag;
  Cutoff cutoff = Cutoff::o;           ///< The one that was followed.
  std::vector<double> x_scatter = {};  ///< The part of `x_error` that differs between measurements.
  std::vector<double> field_shift = {};  ///< How far 1% more field would move each cutoff.
  double start_shift = 0;   ///< How much deeper the first echoes show the known density to be.
  double field_excess = 0;  ///< The first fringe shows the field to be too high by this fraction.
  double drift = 0;         ///< The most that a cutoff moves during the burst, as an rms.
};

/// From `plasma` come the field, the temperature and, unless there is an edge or a first fringe,
/// the density up to the first cutoff that gives an echo.
Inversion invert(Echoes echoes, PlasmaSamples plasma, Mode mode, FarEnd far_end,
                 const Assumptions& assumptions);

/// The same for a clean reflection, whose frequencies rise.
Inversion invert(const Reflection& reflection, const PlasmaSamples& plasma, Mode mode,
                 FarEnd far_end, const Assumptions& assumptions);

/// The cutoffs that `plasma` really has.
Cutoffs true_cutoffs(const PlasmaSamples& plasma, Mode mode, std::span<const double> frequencies,
                     Direction direction = {});

/// How far from `x` the nearest place with this density is, or NaN if there is none.
double distance_to_density(const PlasmaSamples& plasma, double x, double density);

}  // namespace yeecho
