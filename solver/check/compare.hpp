#pragma once

#include "solver/signal/frozen/tones.hpp"

namespace yeecho {

/// How far some signals lie from those that a solver of frozen plasmas gives.
struct Deviation {
  /// The largest distance in the complex plane, co or cross, plus the solution's own error. It is
  /// infinite if a value is not finite.
  LargestError upper_bound;
  LargestError
      lower_bound;  ///< The same less the solution's own error, and without `filtered_out`.
  std::size_t values_checked = 0;
  /// The moments that were left out, because the plasma changes too much during one echo there.
  std::vector<double> moments_left_out;
  /// For tones: the least and the most that the largest error at those moments can be.
  LargestError left_out_lower_bound;
  LargestError left_out_upper_bound;
  LargestError filtered_out;  ///< As in a ToneRecord. It counts in `upper_bound` too.
};

struct Coverage {
  /// A value is not compared where the solution in a changing plasma may be off by more than this.
  double most_freezing = 1e-3;
  /// A record in a changing plasma that needs more solutions is compared in stretches.
  double most_solutions = HUGE_VAL;
  double shift = 0;                ///< As for a ToneRecorder.
  double most_moments = HUGE_VAL;  ///< As for a ToneRecorder.
};

/// Compares every stored value. Throws as FrozenSolver::solve does.
Deviation compare(const FrozenSolver& solver, const Signals& signals, const Coverage& coverage = {},
                  const Progress& progress = Progress());

/// The largest distance between the echoes of two runs of one case.
LargestError largest_distance(const Signals& first, const Signals& second);

/// The same for one channel. `other` has `stride` samples for each one of the reception's.
LargestError largest_distance(const Reception& reception, std::size_t channel, const Channel& other,
                              std::size_t stride);

/// A part of what the receiver of tones should record. It waits in memory while a run steps, so it
/// is kept in single precision.
struct SolvedStretch {
  frozen::Stretch samples;
  std::size_t chirp = 0;    ///< Of a burst.
  bool serves_all = false;  ///< Whether the later chirps are the same.
  std::size_t tones = 0;
  /// [tone][sample][co, cross], first of the echo and then of any transmission.
  std::vector<std::complex<float>> values;
  LargestError filtered_out;      ///< As in a ToneRecord.
  std::vector<float> own_errors;  ///< The solution's own error at each sample.
  std::vector<bool> left_out;     ///< Where the plasma changes too much during one echo.
};

/// The slow half of compare() for tones. It needs only the rate and the length of the record.
std::vector<SolvedStretch> solve_stretches(const FrozenSolver& solver, double rate,
                                           std::size_t samples, const Coverage& coverage,
                                           const Progress& progress);

/// The quick half.
Deviation compare(std::span<const SolvedStretch> stretches, const Signals& signals);

}  // namespace yeecho
