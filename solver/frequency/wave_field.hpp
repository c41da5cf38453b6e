#pragma once
// The field inside the plasma, and the weighting function.

#include "solver/frequency/slab_solver.hpp"
#include "solver/signal/result.hpp"

namespace yeecho::frequency {

/// Hands `sink` the field of each frequency in turn. It always runs on the CPU. Throws as
/// SlabSolver::solve does.
Warnings solve_wave_fields(const SlabSolver& solver, std::span<const double> frequencies,
                           std::size_t nodes, const std::function<void(const WaveField&)>& sink,
                           const Progress& progress);

}  // namespace yeecho::frequency
