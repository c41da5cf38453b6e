#pragma once

#include <algorithm>
#include <array>

#include "solver/fdtd2d/scheme/layout.hpp"

namespace yeecho::fdtd2d {

/// Wide differences along one axis, here for unit cells. With m from 0:
///     du/dx    = sum of first[m]  (u(x + m + 1/2) - u(x - m - 1/2))
///     u        = sum of mean[m]   (u(x + m + 1/2) + u(x - m - 1/2))
///     d²u/dx²  = sum of second[m] (u(x + m + 1) - 2 u(x) + u(x - m - 1))
struct Stencil {
  std::array<double, reach> first{};
  std::array<double, reach> mean{};
  std::array<double, reach> second{};
};

enum class Axis { x, y };

/// The mean only couples the field to the plasma, of which there is none at an index of 1. So it is
/// fitted up to a lower index than a derivative is, unless the plasma raises the index above 1.
/// Along y that index is lower still, since beams travel mostly along x.
inline double index_of_mean(Axis axis, double highest_index) {
  return highest_index * std::min((axis == Axis::x ? 0.89 : 0.71) * highest_index, 1.0);
}

/// The weights that spread the error of the phase evenly over the waves from an index of 0 to the
/// highest, where it is 0. `wavenumber` is the vacuum's.
Stencil fitted_stencil(Axis axis, double wavenumber, double highest_index, double cell);

}  // namespace yeecho::fdtd2d
