#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "solver/core/hardware.hpp"
#include "solver/experiment/equations.hpp"
#include "solver/fdtd/scheme/terms.hpp"

namespace yeecho::fdtd {

/// The cost of updating one node, in nodes with the O-mode equations. It lies between the ratios of
/// a lone case on a GPU and those of a full GPU or a core.
inline double node_cost(Equations equations) {
  return equations == Equations::o_mode ? 1 : equations == Equations::x_mode ? 2 : 4;
}

/// What decides the cost of stepping a problem.
struct ProblemSize {
  Equations equations = Equations::full;
  bool collisions = false;
  std::size_t cells = 0;
  std::size_t nodes = 0;
};

/// All that a backend needs, without units and in the antenna's frame: x is the line of sight and
/// z the launched polarization. Node 0 is the antenna's port at x = 0; the last node is metal.
struct Problem {
  Equations equations = Equations::full;
  Stencil stencil;
  std::size_t cells = 0;  ///< Nodes from x = 0 to the grid's length. The absorber's follow them.

  // One value a node. An empty vector stands for zeros.
  std::vector<double> wp_dt_squared;         ///< w = (wp dt)²
  std::array<std::vector<double>, 3> wc_dt;  ///< r = wc dt
  std::vector<double> nu_dt;                 ///< The collision rate times dt.

  // The absorber's factors exp(-sigma dt): for E and v on node `cells + i`, and for B after it.
  std::vector<double> e_damping;
  std::vector<double> b_damping;

  /// The upper-hybrid filter runs after every step whose count is a multiple of this power of two.
  /// 0 means never. A run starts with this interval, and may shorten it.
  std::int64_t filter_interval = 0;

  [[nodiscard]] std::size_t nodes() const { return wp_dt_squared.size(); }
  [[nodiscard]] ProblemSize size() const { return {equations, !nu_dt.empty(), cells, nodes()}; }

  /// The plasma at a node whose (wp dt)² is now `w`.
  [[nodiscard]] NodePlasma at(std::size_t node, double w) const {
    const auto of = [node](const std::vector<double>& all) { return all.empty() ? 0 : all[node]; };
    return {w, {of(wc_dt[0]), of(wc_dt[1]), of(wc_dt[2])}, of(nu_dt), node + 1 == nodes()};
  }
};

/// A problem's whole state, one value a node. by and bz are c B, half a cell after their node and
/// half a step before E. v is the electrons' velocity, scaled to J dt / (eps0 W), and is half a
/// step before E too.
struct State {
  std::array<std::vector<double>, 3> e;
  std::array<std::vector<double>, 3> v;
  std::vector<double> by;
  std::vector<double> bz;

  explicit State(std::size_t nodes) : by(nodes), bz(nodes) { e = v = {by, by, by}; }
};

}  // namespace yeecho::fdtd
