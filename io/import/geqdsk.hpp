#pragma once

#include <vector>

#include "io/import/spline.hpp"
#include "io/import/text.hpp"

namespace yeecho::importing {

/// The part of a G-EQDSK that gives the field, with the file's own signs.
struct Geqdsk {
  Axis r;
  Axis z;
  double axis_r = 0;  ///< The magnetic axis, which lies on the grid.
  double axis_z = 0;
  double psi_axis = 0;
  double psi_boundary = 0;  ///< Differs from psi_axis.
  double current = 0;       ///< Not zero.
  std::vector<double> f;    ///< R B_phi, evenly spaced in psi from the axis to the boundary.
  std::vector<double> psi;  ///< psi[row in z * r.count + column in r]
};

bool is_geqdsk(const TextFile& file);

/// Throws InputError. Reads no further than psi: what follows it is often miscounted.
Geqdsk parse_geqdsk(const TextFile& file);

}  // namespace yeecho::importing
