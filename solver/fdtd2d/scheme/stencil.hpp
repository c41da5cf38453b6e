#pragma once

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

/// The weights whose error is spread evenly over the wavenumbers from 0 to `highest`, and is 0
/// there. At six cells a wavelength, that error is a fiftieth of a Taylor series'.
Stencil fitted_stencil(double highest, double cell);

}  // namespace yeecho::fdtd2d
