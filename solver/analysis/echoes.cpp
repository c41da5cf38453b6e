#include "solver/analysis/echoes.hpp"

#include <algorithm>
#include <cmath>

namespace yeecho {
namespace {

/// Which frequencies came back from a cutoff, as far as their amplitudes tell. Only echoes that
/// interfere give a negative delay.
std::vector<Flag> flag_echoes(const Reflection& reflection, double collision_rate) {
  constexpr double faintest = 0.01;
  constexpr double barrier_top = 0.7;  // A peak that just reaches the cutoff reflects sqrt(1/2).
  const std::vector<double>& frequency = reflection.frequency;
  std::vector<Flag> flags;
  double co_power = 0;
  double cross_power = 0;
  std::size_t lower = 0;
  for (std::size_t k = 0; k < frequency.size(); ++k) {
    // Collisions take at most exp(-nu delay), and about as much from a frequency 5% lower.
    const double least = std::exp(-collision_rate * std::max(reflection.group_delay[k], 0.0));
    while (frequency[lower] < 0.95 * frequency[k]) ++lower;
    const double expected = std::fmax(least, std::abs(reflection.co[lower]));
    const double amplitude = std::hypot(std::abs(reflection.co[k]), std::abs(reflection.cross[k]));
    const bool returned = amplitude > std::max(faintest, barrier_top * expected) &&
                          std::isfinite(reflection.phase[k] + reflection.group_delay[k]) &&
                          reflection.group_delay[k] >= 0;
    flags.push_back(returned ? Flag::good : Flag::no_echo);
    if (!returned) continue;
    co_power += std::norm(reflection.co[k]);
    cross_power += std::norm(reflection.cross[k]);
  }
  // Then the other mode has a tenth of the echo or more, and ripples the phase by 0.1 rad.
  if (cross_power > 0.25 * co_power) std::ranges::replace(flags, Flag::good, Flag::mixed_modes);
  return flags;
}

}  // namespace

Echoes echoes_of(const Reflection& reflection, double collision_rate) {
  return {reflection.frequency, reflection.phase, reflection.group_delay,
          flag_echoes(reflection, collision_rate)};
}

std::vector<double> jackknife_errors(const std::vector<std::vector<double>>& replicates,
                                     std::size_t places) {
  std::vector<double> errors(places);
  const auto count = static_cast<double>(replicates.size());
  for (std::size_t k = 0; k < places && !replicates.empty(); ++k) {
    double mean = 0;
    for (const std::vector<double>& one : replicates) mean += one[k] / count;
    double squares = 0;
    for (const std::vector<double>& one : replicates) squares += std::pow(one[k] - mean, 2);
    errors[k] = std::sqrt(squares * (count - 1) / count);
  }
  return errors;
}

}  // namespace yeecho
