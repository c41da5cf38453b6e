#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "solver/model/launch.hpp"
#include "solver/scheme/terms.hpp"

namespace yeecho {

enum class Precision { double_precision, single_precision };

/// All that a backend needs, without units and in the antenna's frame: x is the line of sight and
/// z the launched polarization. Node 0 is the antenna's port at x = 0; the last node is metal.
struct Problem {
  CellType cell_type = CellType::full;
  Stencil stencil;
  std::size_t cells = 0;  ///< Nodes from x = 0 to the grid's length. The absorber's follow them.

  // One value a node. An empty vector stands for zeros.
  std::vector<double> plasma;                   ///< w = (wp dt)²
  std::array<std::vector<double>, 3> gyration;  ///< r = wc dt
  std::vector<double> collisions;               ///< nu dt

  // exp(-sigma dt) at node `cells + i`, and half a cell after it.
  std::vector<double> node_damping;
  std::vector<double> link_damping;

  /// vx is smoothed after every step whose count is a multiple of this power of two; 0 is never.
  std::int64_t filter_interval = 0;

  [[nodiscard]] std::size_t nodes() const { return plasma.size(); }

  /// The plasma at a node whose (wp dt)² is now `w`.
  [[nodiscard]] NodePlasma at(std::size_t node, double w) const {
    const auto of = [node](const std::vector<double>& all) { return all.empty() ? 0 : all[node]; };
    return {w,
            {of(gyration[0]), of(gyration[1]), of(gyration[2])},
            of(collisions),
            node + 1 == nodes()};
  }
};

/// A problem's whole state, one value a node. by and bz are c B, half a cell after their node and
/// half a step before E; v is J dt / (eps0 W), half a step before E too.
struct State {
  std::array<std::vector<double>, 3> e;
  std::array<std::vector<double>, 3> v;
  std::vector<double> by;
  std::vector<double> bz;

  explicit State(std::size_t nodes) : by(nodes), bz(nodes) { e = v = {by, by, by}; }
};

}  // namespace yeecho
