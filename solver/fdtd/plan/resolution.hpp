#pragma once
// Whether a grid is fine enough for the wave and for the fluctuations.

#include <optional>

#include "solver/core/errors.hpp"
#include "solver/core/warning.hpp"
#include "solver/experiment/experiment.hpp"

namespace yeecho::fdtd {

/// The fewest cells that a grid may have.
std::size_t fewest_cells(const Experiment& experiment);

/// The cells that resolve the wave with ease. The search for "auto" starts from them.
std::size_t generous_cells(const Experiment& experiment);

/// Even sampling the plasma on more cells than this takes longer than a refusal should.
inline constexpr std::size_t large_grid = 500'000;

/// Throws ResolutionError for too few or too many cells to a wavelength.
void check_resolution(const Experiment& experiment, std::size_t cells);

/// A fluctuation that is too fine for the grid.
struct Aliasing {
  Warning warning;
  bool severe = false;  ///< Otherwise the case may run, with the warning.
};

/// Looks at moments from t = 0 to `duration`.
std::optional<Aliasing> find_aliasing(const Experiment& experiment, std::size_t cells,
                                      double duration);

}  // namespace yeecho::fdtd
