#pragma once

#include "solver/fdtd2d/scheme/frame.hpp"

namespace yeecho::fdtd2d {

/// Makes the nodes next to an upper-hybrid layer absorb what that layer does. Returns the amplitude
/// with which a wave along x can tunnel to it, or 0 if there is none.
///
/// At the layer S = eps_xx is 0, and the wave takes the integral of 1/S, which is its principal
/// value less i pi. For a node that lies u cells from it, the sum over the nodes gives pi cot(pi u)
/// too much, and no loss. The two nearest nodes share the correction, so it is of second order.
double absorb_at_upper_hybrid(const Grid& grid, double wavenumber, Medium& medium);

}  // namespace yeecho::fdtd2d
