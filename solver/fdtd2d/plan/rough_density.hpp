#pragma once
// A node alone cannot tell where a jump or a kink of the density lies. Along a curved flux surface,
// that error is a grating, which scatters a beam back as turbulence does.

#include "solver/fdtd2d/scheme/grid.hpp"

namespace yeecho::fdtd2d {

/// What the nodes of a grid add to the density that they sample.
struct DensityCorrection {
  std::vector<std::pair<std::size_t, double>> added = {};  ///< By node, from the first plasma row.
  bool has_thin_layer = false;   ///< A jump, or a layer of about one cell.
  bool may_be_negative = false;  ///< Whether the sum may fall a little below 0.
};

/// `density` is the experiment's without its fluctuations, on the rows that have plasma.
DensityCorrection correct_rough_density(const Experiment& experiment, const Grid& grid,
                                        const std::vector<double>& density, int threads);

}  // namespace yeecho::fdtd2d
