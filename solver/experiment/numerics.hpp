#pragma once

#include <cstddef>
#include <optional>

namespace yeecho {

inline constexpr double default_tolerance = 0.01;
inline constexpr std::size_t default_cells = 21203;

/// The values that a solver has chosen for what the config leaves to it. A refined plan starts from
/// those of the plan before it, and every seed of a turbulence from those of the first.
struct Choices {
  std::optional<std::size_t> cells = {};
  double wait = 1;  ///< A factor on the time that tones run before t = 0, or a pulse after it.
  std::optional<double> absorber_index = {};  ///< Of the slowest wave that the absorber serves.
  double density_updates = 1;                 ///< A factor on their rate.
  double least_sample_rate = 0;
  /// In two dimensions: the cells, how many times finer they are along x, and the level of the box.
  std::optional<double> cells_per_wavelength = {};
  double aspect = 1;
  int level = 0;
};

/// How finely an experiment is to be solved. Each solver reads the members that apply to it.
struct Numerics {
  std::optional<std::size_t> cells = {};  ///< Nodes from 0 to the length, if the user set them.
  bool is_auto = false;  ///< Whether the solver may choose fewer than `default_cells`.
  double tolerance = default_tolerance;  ///< `grid.phase_tolerance_rad`
  int order = 4;
  std::optional<std::size_t> time_segments = {};  ///< For tones; none means "auto".
  Choices chosen = {};
  std::optional<double> cells_per_wavelength = {};  ///< In two dimensions, if the user set them.
};

}  // namespace yeecho
