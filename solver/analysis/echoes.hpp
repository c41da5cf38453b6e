#pragma once
// What the inversion and the fit know of a signal, whether it is clean or measured.

#include <array>
#include <functional>
#include <optional>
#include <vector>

#include "solver/analysis/first_fringe.hpp"
#include "solver/signal/signals.hpp"

namespace yeecho {

/// Why a cutoff was not found. Files store these numbers.
enum class Flag { good, no_echo, no_cutoff, hidden, inconsistent, other_cutoff, mixed_modes };
inline constexpr std::array flag_names{"good",         "no_echo",      "no_cutoff",  "hidden",
                                       "inconsistent", "other_cutoff", "mixed_modes"};

/// Puts a simulated echo through the steps that gave the measured phase.
struct Probe {
  std::vector<double> frequency;  ///< At which it takes the echo.
  double blur = 0;                ///< In Hz: how far those steps reach to each side.
  std::function<std::vector<double>(std::vector<Complex>)> phase_of;
};

struct Echoes {
  std::vector<double> frequency;  ///< Rising.
  std::vector<double> phase;      ///< Only its differences count. NaN where nothing was recorded.
  std::vector<double> delay;
  std::vector<Flag> flag;  ///< Which frequencies came back.
  /// The phase without each part of the measurement in turn. A clean signal has none.
  std::vector<std::vector<double>> replicates = {};
  std::optional<Fringe> fringe = {};
  std::optional<Probe> probe = {};  ///< A clean signal needs none.
  std::size_t chirps = 1;
  /// The phase from the even samples alone. It differs from the whole one as much as noise does.
  std::vector<double> with_more_noise = {};
  /// What the phase would gain if the mean delay of all power counted, and not only the ridge.
  std::vector<double> late_phase = {};
  /// The phase of the rms change of the delay from the earlier chirps to the later ones.
  std::vector<double> drift_phase = {};
  /// The standard deviation of the delays about a smooth curve, which noise and fading cause.
  double roughness = 0;

  /// Two delays may differ by this much by chance.
  [[nodiscard]] double chance_step() const { return 4 * roughness; }
};

/// Checks a clean reflection by its amplitudes. `collision_rate` is the plasma's highest.
Echoes echoes_of(const Reflection& reflection, double collision_rate);

/// The standard deviation at each place, from a jackknife's replicates. It is 0 without any.
std::vector<double> jackknife_errors(const std::vector<std::vector<double>>& replicates,
                                     std::size_t places);

/// Where the wave just passes a peak or a plateau of the density, its delay has a peak that a
/// window of this width cannot follow. What comes after it may be a valley or the wall, so that is
/// flagged as hidden. If the delay soon returns to what it was, the peak only counts as a gap.
/// Other peaks are left alone unless the plasma `may_hide` something.
void flag_delay_peaks(Echoes& echoes, double width, bool may_hide);

/// Flags all echoes if they are those of a wall at this distance, seen through little or no plasma.
void flag_bare_wall(Echoes& echoes, double distance);

}  // namespace yeecho
