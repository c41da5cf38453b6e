#pragma once

#include <optional>
#include <span>
#include <vector>

#include "solver/grid/problem.hpp"
#include "solver/model/case.hpp"

namespace yeecho {

/// What decides a problem, besides the plasma on its nodes.
struct GridDesign {
  Grid grid;
  Band band;
  double angle = 0;
  CellType cell_type = CellType::full;
  Precision precision = Precision::double_precision;
  std::optional<double> max_density;  ///< If the density can change.
};

struct Discretisation {
  Problem problem;
  double dt = 0;
};

/// Chooses the time step, adds the absorber, and takes the units out.
Discretisation discretise(const PlasmaSamples& plasma, const GridDesign& design);

/// Turns densities on the grid into a problem's w = (wp dt)².
class PlasmaScale {
 public:
  PlasmaScale(const PlasmaSamples& plasma, double dt, std::size_t nodes);

  /// The absorber continues the last value.
  [[nodiscard]] std::vector<double> operator()(std::span<const double> density) const;

 private:
  std::vector<double> per_density_;
  std::size_t nodes_;
};

/// The steps between two passes of the filter that keeps upper-hybrid layers within `band` from
/// sending false echoes; 0 if there is no such layer.
std::int64_t filter_interval(const Problem& problem, double dt, const Band& band);

}  // namespace yeecho
