#pragma once
// What an equilibrium file holds, whatever its format.

#include <string>
#include <vector>

#include "io/import/spline.hpp"
#include "io/import/text.hpp"
#include "solver/core/warning.hpp"

namespace yeecho::importing {

struct Point {
  double r = 0;
  double z = 0;
};

/// The corners of a closed line.
using Outline = std::vector<Point>;

/// With the file's own signs. What the file lacks, and the field does not need, is empty.
struct EquilibriumData {
  std::string format;
  Axis r;
  Axis z;
  double axis_r = 0;  ///< The magnetic axis, which lies on the grid.
  double axis_z = 0;
  double psi_axis = 0;
  double psi_boundary = 0;  ///< Differs from psi_axis.
  double current = 0;       ///< Not zero.
  std::vector<double> psi;  ///< psi[row in z * r.count + column in r]; NaN where it is not known.
  bool is_whole_flux = false;  ///< Whether the format has psi in Wb, and not in Wb/rad.

  std::vector<double> surfaces;  ///< The rising psi_n at which the next three are given.
  std::vector<double> f;         ///< R B_phi.
  std::vector<double> q;
  std::vector<double> rho_tor;  ///< The square root of the normalised toroidal flux.

  Outline boundary;
  std::vector<Outline> wall;
  Warnings warnings;

  /// By a bicubic spline. The grid must have no NaN.
  [[nodiscard]] std::vector<double> psi_at(const std::vector<Point>& points) const;
  /// The points of the boundary that lie on the grid. There are none if the list is not usable.
  [[nodiscard]] Outline usable_boundary() const;
};

/// Throws InputError, starting with `name`, for values that no machine has.
void check_ranges(const EquilibriumData& data, const std::string& name);

/// Fixed-boundary codes write one constant outside the plasma. Replaces that with NaN, and returns
/// whether there was one.
bool mark_fixed_boundary(EquilibriumData& data);

/// Continues psi into its NaN by cubics, for as far as a spline would ring at a kink.
void continue_psi(EquilibriumData& data);

bool is_geqdsk(const TextFile& file);

/// Throws InputError. What follows psi is often miscounted, so it is taken only if it reads well.
EquilibriumData parse_geqdsk(const TextFile& file);

/// The values that a G-EQDSK's header states a second time.
struct HeaderCopies {
  Point axis;
  double psi_axis = 0;
  double psi_boundary = 0;
};

/// Where a copy differs from the value in `data`, keeps the one that fits psi on the grid, and adds
/// a warning that starts with `name`.
void settle_copies(EquilibriumData& data, const HeaderCopies& copies, const std::string& name);

}  // namespace yeecho::importing
