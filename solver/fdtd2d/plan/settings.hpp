#pragma once
// How finely a plan is solved. Each level has finer cells, a larger box, thicker absorbers and a
// longer wait, so comparing it with the next shows the errors of all four.

#include "solver/core/hardware.hpp"
#include "solver/fdtd2d/plan/survey.hpp"
#include "solver/fdtd2d/scheme/grid.hpp"

namespace yeecho::fdtd2d {

struct Plan;

struct Settings {
  double cells_per_wavelength = 0;  ///< In vacuum, at the highest frequency of a grid.
  int level = 0;
  Precision precision = Precision::double_precision;
  double aspect = 1;  ///< Along x, the cells are this many times finer still.

  auto operator<=>(const Settings&) const = default;

  /// The steps in which the antennas give one value: about four periods.
  [[nodiscard]] int round_steps() const;
};

/// Those of the level that the plan has chosen.
Settings first_settings(const Plan& plan);

/// Those that check `settings`. `faintest` is the lowest of the antennas' scales.
Settings finer(const Plan& plan, const Settings& settings, double faintest);

/// Those that `settings` check.
Settings coarser(const Plan& plan, const Settings& settings);

/// Those that replace `settings`. They keep the cells that the user set.
Settings refined(const Plan& plan, const Settings& settings, double faintest);

/// A band is cut into parts, each with its own grid. This is the part of a frequency.
int part_of(const Plan& plan, double frequency);
/// The frequencies that the plan needs of a part.
Band band_of_part(const Plan& plan, int part);

/// Throws InputError if it would be larger than any memory.
Grid grid_for(const Plan& plan, const Settings& settings, const Band& band, const Box& box);

/// What one frame takes.
struct FrameCost {
  Box box;
  Grid grid;
  double updates = 0;
  double core_seconds = 0;
  double bytes = 0;  ///< On the host.
};

/// At the top of the band.
FrameCost frame_cost(const Plan& plan, const Settings& settings);

}  // namespace yeecho::fdtd2d
