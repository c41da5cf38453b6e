// The list of solver/solvers.cpp with one solver more. The linker takes it in the place of that
// one.

#include "solver/fdtd/solver/fdtd_solver.hpp"
#include "solver/frequency/frequency_solver.hpp"

namespace yeecho {

const Solver& toy_solver();

std::span<const Solver* const> solvers() {
  static const std::array all{&fdtd::solver(), &frequency::solver(), &toy_solver()};
  return all;
}

}  // namespace yeecho
