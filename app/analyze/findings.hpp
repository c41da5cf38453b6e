#pragma once
// What an analysis tells its user, beside the file.

#include <array>
#include <cmath>
#include <set>
#include <string>
#include <vector>

#include "app/analyze/variable_list.hpp"
#include "app/sweep/warning_tally.hpp"
#include "solver/analysis/inversion.hpp"

namespace yeecho {

/// The least, the greatest and the root mean square of some values. NaN does not count.
struct Spread {
  double least = NAN;
  double most = NAN;
  double squares = 0;
  std::size_t count = 0;

  void add(double value) {
    if (std::isnan(value)) return;
    least = std::fmin(least, value);
    most = std::fmax(most, value);
    squares += value * value;
    ++count;
  }
  void add(const std::vector<double>& values) {
    for (const double value : values) add(value);
  }
  void add(const Spread& other) {
    least = std::fmin(least, other.least);
    most = std::fmax(most, other.most);
    squares += other.squares;
    count += other.count;
  }
  [[nodiscard]] double rms() const { return std::sqrt(squares / static_cast<double>(count)); }
};

/// Over all cases, frequencies and channels.
struct Findings {
  std::size_t cases = 0;
  std::set<std::string> source_types;
  Spread delay;
  bool tilted = false;  ///< Whether a tilt left a case without a profile.

  std::array<std::size_t, flag_names.size()> flags{};  ///< How many points have each.
  std::set<std::string> cutoffs_met;
  Spread cutoff;
  Spread error_bar;
  Spread field_shift;  ///< From 1% more field.
  Spread cutoff_error;
  Spread density_error;  ///< Relative.
  Spread misplacement;   ///< From a point found to where the true profile has its density.

  Spread times;                ///< Of the profiles of a discharge.
  bool counts_chirps = false;  ///< Whether those are only the numbers of the chirps.

  /// These three are of chirps that were reduced as a measurement.
  Spread window;
  Spread first_fringe;
  std::vector<std::string> signals;  ///< What was found and done in each band.

  Spread spectral_peak;
  Spread channel_phase_rms;
  Spread channel_correlation_length;
  Spread channel_length_error;

  Spread doppler_shift;
  Spread k_perp;
  Spread velocity;
  Spread velocity_error;
  std::vector<std::string> doppler_lines;  ///< One for each channel, unless it is a sweep.

  Spread ensemble_size;
  Spread coherent_power;
  Spread ensemble_phase_rms;
  Spread ensemble_correlation_length;
  Spread ensemble_length_error;
  Spread profile_spread;

  WarningTally case_warnings;
  Warnings warnings;  ///< All, once the analysis is done.
};

/// What the analysis of one case adds to.
struct CaseReport : VariableList {
  explicit CaseReport(Findings& of_all_cases) : findings(of_all_cases) {}

  Findings& findings;
  Warnings warnings;
};

}  // namespace yeecho
