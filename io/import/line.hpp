#pragma once

#include <algorithm>
#include <cmath>

#include "io/import/equilibrium.hpp"
#include "io/import/profiles.hpp"

namespace yeecho::importing {

/// The line of sight in the machine. Without a machine, R is just a label for x.
struct Line {
  Coordinate coordinate;
  Side side;
  std::optional<Chord> chord;
  double antenna_r = 0;

  [[nodiscard]] double x_at(double r) const { return outwards(side) * (antenna_r - r); }
  [[nodiscard]] double r_at(double x) const { return antenna_r - outwards(side) * x; }
  [[nodiscard]] double separatrix_r() const {
    return side == Side::outboard ? chord->outer : chord->inner;
  }

  /// From outboard (x, y, z) is (-R, Z, phi), and from inboard (R, Z, -phi).
  [[nodiscard]] std::array<double, 3> field_at(double x) const {
    const Field field = chord->field(r_at(x));
    return {-outwards(side) * field.r, field.z, outwards(side) * field.phi};
  }

  /// The profiles' coordinate at x.
  [[nodiscard]] double position_at(double x) const {
    if (coordinate == Coordinate::distance) return x;
    if (coordinate == Coordinate::major_radius) return r_at(x);
    const double psi_n = chord->flux.psi_n.at(r_at(x)).value;
    return coordinate == Coordinate::psi_n ? psi_n : std::sqrt(std::max(psi_n, 0.0));
  }

  /// Where the line first meets that value of the coordinate.
  [[nodiscard]] double x_of(double position) const {
    if (coordinate == Coordinate::distance) return position;
    if (coordinate == Coordinate::major_radius) return x_at(position);
    const double psi_n = coordinate == Coordinate::psi_n ? position : position * position;
    return x_at(chord->flux.reach(psi_n, side));
  }

  /// The x of a curve's first and last rows along the line.
  [[nodiscard]] std::pair<double, double> span_of(const Curve& curve) const {
    return std::minmax({x_of(curve.position.front()), x_of(curve.position.back())});
  }
};

}  // namespace yeecho::importing
