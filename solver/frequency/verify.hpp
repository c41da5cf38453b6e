#pragma once

#include "solver/frequency/tones.hpp"

namespace yeecho::frequency {

/// A run warns above this error, and `verify` fails above it, unless the config allows more.
inline constexpr double default_tolerance = 0.01;

/// How far some signals lie from the frequency-domain solution.
struct Deviation {
  /// The largest distance in the complex plane, co or cross, plus the solution's own error. It is
  /// infinite if a value is not finite.
  Worst worst;
  Worst certain;  ///< The same less the solution's own error, and without `filtered_out`.
  std::size_t values_checked = 0;
  /// The moments that were left out, because the plasma changes too much during one echo there.
  std::vector<double> moments_left_out;
  /// For tones: the least and the most that the largest error at those moments can be.
  Worst least_left_out;
  Worst most_left_out;
  Worst filtered_out;  ///< As in a ToneRecord. It counts in `worst` too.
};

struct Coverage {
  /// A value is not compared where the solution in a changing plasma may be off by more than this.
  double most_freezing = 1e-3;
  /// A record in a changing plasma that needs more solutions is compared in stretches.
  double most_solutions = HUGE_VAL;
  double shift = 0;                ///< As for a ToneRecorder.
  double most_moments = HUGE_VAL;  ///< As for a ToneRecorder.
};

/// Compares every stored value. Throws as Solver::solve does.
Deviation verify(const Solver& solver, const Signals& signals, const Coverage& coverage = {},
                 const Progress& progress = Progress());

/// A part of what the receiver of tones should record. It waits in memory while a run steps, so it
/// is kept in single precision.
struct SolvedStretch {
  Stretch samples;
  std::size_t chirp = 0;    ///< Of a burst.
  bool serves_all = false;  ///< Whether the later chirps are the same.
  std::size_t tones = 0;
  /// [tone][sample][co, cross], first of the echo and then of any transmission.
  std::vector<std::complex<float>> values;
  Worst filtered_out;          ///< As in a ToneRecord.
  std::vector<float> doubts;   ///< The solution's own error at each sample.
  std::vector<bool> left_out;  ///< Where the plasma changes too much during one echo.
};

/// The slow half of verify() for tones. It needs only the rate and the length of the record.
std::vector<SolvedStretch> solve_stretches(const Solver& solver, double rate, std::size_t samples,
                                           const Coverage& coverage, const Progress& progress);

/// The quick half.
Deviation compare(std::span<const SolvedStretch> stretches, const Signals& signals);

}  // namespace yeecho::frequency
