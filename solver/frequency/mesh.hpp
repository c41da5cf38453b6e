#pragma once
// Where the frequency-domain solver samples the plasma.

#include <span>
#include <vector>

#include "solver/experiment/experiment.hpp"
#include "solver/frequency/backend.hpp"

namespace yeecho::frequency {

/// Intervals from x = 0 to the length, which are short where the plasma has detail.
struct Mesh {
  std::vector<double> edges;
  /// Whether it had to be refined for something that evenly spaced points would have missed.
  bool has_hidden_detail = false;

  /// Every interval cut into 2^level.
  [[nodiscard]] std::vector<double> edges_at(int level) const;
};

/// The points of the intervals between these edges.
std::vector<double> points_between(std::span<const double> edges);

/// The number of evenly spaced intervals that a mesh starts from.
double first_intervals(const Experiment& experiment);

/// A mesh for the plasma at `time`, on which a solution should be right to about `tolerance`. The
/// density is searched for thin layers at every row of a table, and at `scan_points` more.
/// If `edges` are given, it adds to those.
/// Throws InputError where the plasma is not valid.
Mesh make_mesh(const Experiment& experiment, double time, double tolerance, std::size_t scan_points,
               std::vector<double> edges = {});

/// Whether this density jumps inside an interval. The solver's estimate of its error cannot be
/// trusted then, and the mesh must be made for this density.
bool has_jump(const Slab& slab, std::span<const double> density, const Band& band,
              double tolerance);

/// The samples' static part in the antenna's frame, whose z is turned by `angle` towards y.
std::vector<MeshPoint> mesh_points(const PlasmaSamples& plasma, double angle);

}  // namespace yeecho::frequency
