#pragma once
// An antenna is a sum of plane waves at the angles p from +x, with the amplitudes
//     a(p) = exp((k w0)² (cos(p - elevation) - 1)/2 + i k focus (1 - cos(p - elevation)) - i k y
//     sin p).
// With b(p) the outgoing wave that travels against p, it receives the integral of a b, over the
// root of the two antennas' integrals of |a|². A beam crosses vacuum exactly in this form, so the
// grid need not reach the antennas.

#include "solver/fdtd2d/scheme/grid.hpp"
#include "solver/fdtd2d/scheme/stencil.hpp"

namespace yeecho::fdtd2d {

/// How one frequency is launched and received on one grid.
struct Antennas {
  /// The first beam launches.
  Antennas(const Grid& grid, double frequency, std::span<const Beam> beams);

  /// What each antenna receives, from the complex field of the listening row.
  [[nodiscard]] std::vector<Complex> receive(std::span<const Complex> row) const;

  double wavenumber;  ///< In vacuum, for each cell along x.
  Stencil along_x;
  Stencil along_y;
  /// As [row][column], for Ez or Bz, and for Ey. It makes the launched wave appear behind the
  /// launch line, and nothing before it.
  std::array<std::vector<Complex>, 2> source;
  std::vector<std::vector<Complex>> weights;  ///< Of each antenna, on the listening row.
  double amplitude = 0;  ///< Of the launched wave at its focus: the integral of |a|.
  double power = 0;      ///< The integral of |a|².
};

}  // namespace yeecho::fdtd2d
