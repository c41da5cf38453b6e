#pragma once

#include "solver/interface/solver.hpp"

namespace yeecho::fdtd2d {

const Solver& solver();

}  // namespace yeecho::fdtd2d
