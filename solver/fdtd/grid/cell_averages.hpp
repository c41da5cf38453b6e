#pragma once
// Gives a jump of the density, or a layer between two nodes, its true place and weight.

#include <optional>
#include <vector>

#include "solver/fdtd/grid/discretise.hpp"

namespace yeecho::fdtd {

/// The density that the scheme uses. It is the value on the node, except next to a detail of the
/// background that the nodes do not resolve. There it is an average, which is second order.
class CellAverages {
 public:
  /// The plasma and its samples on the nodes must outlive it.
  CellAverages(const Plasma& plasma, const PlasmaSamples& nodes, const GridDesign& design);

  /// Takes the values on the nodes at `time`.
  [[nodiscard]] std::vector<double> operator()(std::vector<double> density, double time);

  /// The places of the jumps, at t = 0 or at the last time asked for.
  [[nodiscard]] std::vector<double> jumps() const;

 private:
  /// What lies between `node` and the next one.
  struct Detail {
    std::size_t node = 0;
    double left = 0;  ///< To add to the background on those two nodes.
    double right = 0;
    std::optional<double> jump;  ///< Its x. A layer has none.
  };

  void find_details(double time);
  [[nodiscard]] bool may_resonate(std::size_t node, double from, double to) const;

  const Plasma& plasma_;
  const PlasmaSamples& nodes_;
  GridDesign design_;
  std::optional<double> shift_;  ///< The displacement that the members below belong to.
  SharedValues background_;
  std::vector<Detail> details_;
  bool follows_ = false;  ///< Whether the details move.
};

/// discretise(), with the density averaged where it must be.
Discretisation discretise_averaged(const PlasmaSamples& nodes, CellAverages& averages,
                                   const GridDesign& design);

}  // namespace yeecho::fdtd
