#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "solver/experiment/experiment.hpp"
#include "solver/fdtd/grid/problem.hpp"

namespace yeecho::fdtd {

inline std::vector<Mode> modes_of(Equations equations) {
  if (equations == Equations::full) return {Mode::o, Mode::x};
  return {equations == Equations::o_mode ? Mode::o : Mode::x};
}

/// Next to a cutoff the wavelength has no bound. A pulse needs a run of thousands of periods to
/// tell a smaller refractive index than this from the cutoff itself.
inline constexpr double usual_least_index = 0.04;

/// What decides a problem, besides the plasma on its nodes.
struct GridDesign {
  int order = 4;
  FarEnd far_end = FarEnd::absorber;
  Band band;
  double angle = 0;
  Equations equations = Equations::full;
  Precision precision = Precision::double_precision;
  std::optional<double> max_density;  ///< If the density can change.
  bool ends_between_nodes = false;    ///< For a vacuum far end; see below.
  /// The lowest and the highest density of the last node, if it changes. The absorber has it too.
  std::optional<std::array<double, 2>> last_density = {};
  /// The frequencies that hold a wave, if they are not just those of `band`. The absorber serves
  /// only them.
  std::vector<Band> occupied = {};
  /// For steady tones, the frequencies that their receiver can hear.
  std::optional<Band> heard = {};
  /// The tolerance, if "auto" chose the grid for it. A fainter echo needs no long record.
  double tolerated_echo = 0;
  double least_index = usual_least_index;  ///< The absorber serves no slower wave.
  /// Whether the plasma takes thousands of periods to change, so that it hardly shifts a wave.
  bool changes_slowly = false;
};

struct Discretisation {
  Problem problem;
  double dt = 0;
};

/// Chooses the time step, adds the absorber, and takes the units out.
Discretisation discretise(const PlasmaSamples& plasma, const GridDesign& design);

/// Turns densities on the grid into a problem's w = (wp dt)².
class DensityScale {
 public:
  DensityScale(const PlasmaSamples& plasma, const GridDesign& design, double dt, std::size_t nodes);

  /// The absorber continues the last value, unless the far end is vacuum.
  [[nodiscard]] std::vector<double> operator()(std::span<const double> density) const;

 private:
  std::shared_ptr<const std::vector<double>> per_density_;  ///< Copies share it.
  std::size_t nodes_;
  bool vacuum_behind_;
};

/// Whether the plasma ends halfway between two nodes, and not on the last one.
///
/// A node on the jump is half a cell of plasma, and has half the density. That is second order
/// while the current is in proportion to the density. A transverse field drives an Ex, which spoils
/// that proportion in dense plasma. There each cell must be all plasma or all vacuum.
bool ends_between_nodes(const Experiment& experiment);

/// The experiment on a line that ends half a cell earlier, at the last of `cells` nodes.
Experiment up_to_last_node(Experiment experiment, std::size_t cells);

}  // namespace yeecho::fdtd
