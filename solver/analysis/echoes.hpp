#pragma once
// What the inversion and the fit know of a signal, whether it is clean or measured.

#include <array>
#include <optional>
#include <vector>

#include "solver/analysis/first_fringe.hpp"
#include "solver/signal/signals.hpp"

namespace yeecho {

/// Why a cutoff was not found. Files store these numbers.
enum class Flag { good, no_echo, no_cutoff, hidden, inconsistent, other_cutoff, mixed_modes };
inline constexpr std::array flag_names{"good",         "no_echo",      "no_cutoff",  "hidden",
                                       "inconsistent", "other_cutoff", "mixed_modes"};

struct Echoes {
  std::vector<double> frequency;  ///< Rising.
  std::vector<double> phase;      ///< Only its differences count. NaN where nothing was recorded.
  std::vector<double> delay;
  std::vector<Flag> flag;  ///< Which frequencies came back.
  /// The phase without each part of the measurement in turn. A clean signal has none.
  std::vector<std::vector<double>> replicates = {};
  std::optional<Fringe> fringe = {};
};

/// Checks a clean reflection by its amplitudes. `collision_rate` is the plasma's highest.
Echoes echoes_of(const Reflection& reflection, double collision_rate);

/// The standard deviation at each place, from a jackknife's replicates. It is 0 without any.
std::vector<double> jackknife_errors(const std::vector<std::vector<double>>& replicates,
                                     std::size_t places);

}  // namespace yeecho
