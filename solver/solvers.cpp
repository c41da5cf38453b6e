// The list of the solvers. No other file outside a solver's own folder needs to name it.

#include "solver/fdtd/solver/fdtd_solver.hpp"
#include "solver/fdtd2d/run/plane_solver.hpp"
#include "solver/frequency/frequency_solver.hpp"

namespace yeecho {

std::span<const Solver* const> solvers() {
  static const std::array all{&fdtd::solver(), &frequency::solver(), &fdtd2d::solver()};
  return all;
}

}  // namespace yeecho
