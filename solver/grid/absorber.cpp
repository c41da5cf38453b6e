#include "solver/grid/absorber.hpp"

#include <algorithm>
#include <cmath>

#include "solver/analysis/grid_response.hpp"
#include "solver/analysis/optics.hpp"
#include "solver/model/constants.hpp"

namespace yeecho {
namespace {

struct Wave {
  double frequency;
  double length;
};

/// The longest wave of any mode in the band, in the last node's plasma. Next to a cutoff that has
/// no bound, so N counts as at least 0.1.
Wave longest_wave(const PlasmaSamples& plasma, const GridDesign& design) {
  const double mass = effective_mass(plasma.temperature.back());
  const auto squared = [&](int axis) {
    return std::pow(cyclotron_frequency(plasma.magnetic_field[axis].back(), mass), 2);
  };
  const double plasma_squared = plasma_frequency_squared(plasma.density.back(), mass);
  Wave longest{design.band.high, speed_of_light / design.band.high};
  for (const double frequency : evenly_spaced(design.band.low, design.band.high, 65)) {
    const double scale = std::pow(2 * pi * frequency, -2);
    for (const Mode mode : {Mode::o, Mode::x}) {
      if (design.cell_type == (mode == Mode::o ? CellType::x : CellType::o)) continue;
      const double index_squared = refractive_index_squared(
          mode, plasma_squared * scale, squared(0) * scale, (squared(1) + squared(2)) * scale);
      const double length =
          speed_of_light / frequency / std::sqrt(std::max(std::abs(index_squared), 0.01));
      if (length > longest.length) longest = {frequency, length};
    }
  }
  return longest;
}

/// sigma rises as a cube, to a round trip of exp(-20) at the speed of light.
void set_absorber(Problem& problem, std::size_t nodes) {
  const auto count = static_cast<double>(nodes);
  const double deepest = 40 * std::sqrt(problem.stencil.courant_squared) / count;  // sigma dt
  const auto damping = [&](double depth) { return std::exp(-deepest * depth * depth * depth); };
  problem.node_damping.resize(nodes);
  problem.link_damping.resize(nodes);
  for (std::size_t i = 0; i < nodes; ++i) {
    problem.node_damping[i] = damping(static_cast<double>(i) / count);
    problem.link_damping[i] = damping((static_cast<double>(i) + 0.5) / count);
  }
  auto& [x, y, z] = problem.gyration;
  for (auto* values : {&problem.plasma, &x, &y, &z, &problem.collisions}) {
    if (!values->empty()) values->resize(problem.cells + nodes, double{values->back()});
  }
}

}  // namespace

void add_absorber(Problem& problem, const PlasmaSamples& plasma, const GridDesign& design,
                  double dt) {
  const double dx = design.grid.length / static_cast<double>(problem.cells - 1);
  const auto nodes_for = [&](double wavelength) {
    return static_cast<std::size_t>(std::ceil(5 * wavelength / dx));
  };
  const Wave longest = longest_wave(plasma, design);
  const std::size_t ample = nodes_for(longest.length);
  const std::size_t for_vacuum = nodes_for(speed_of_light / design.band.low);
  if (design.max_density || ample < for_vacuum + problem.cells / 10)
    return set_absorber(problem, ample);

  // That many would slow the run, and for nothing if even a mirror there leaves the echo as it is.
  const Problem with_mirror = problem;
  set_absorber(problem, for_vacuum);
  const auto reaches_it = [&](double frequency) {
    const double turn = 2 * pi * frequency * dt;
    return !(distance(grid_response(problem, turn), grid_response(with_mirror, turn)) < 1e-7);
  };
  if (reaches_it(longest.frequency) || reaches_it(design.band.high) || reaches_it(design.band.low))
    set_absorber(problem, ample);
}

}  // namespace yeecho
