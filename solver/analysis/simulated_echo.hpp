#pragma once
// The full-wave echo of a recovered profile, against which an inversion tests itself.

#include "solver/analysis/peeling.hpp"

namespace yeecho {

/// Behind the last knot, the cutoff frequency rises as it did before, or stays level.
enum class Ending { rising, level };

/// For the layers in front, and the cutoff `x` of each knot behind them. The profile goes on as
/// deep as at least `beyond` Hz more would reach. Frequencies above that, or below `lowest`, have
/// no echo. The wave crosses the field at a right angle.
std::vector<Complex> simulated_echo(const Layers& front, std::span<const Knot> knots,
                                    std::span<const double> x, std::span<const double> frequencies,
                                    double lowest, double beyond, Ending ending);

}  // namespace yeecho
