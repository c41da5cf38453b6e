#pragma once

#include "solver/signal/frozen/tones.hpp"

namespace yeecho {

/// A reference whose own error is below this shows the error of a value.
inline constexpr double small_reference_error = 1e-3;

/// How far one stored value lies from a reference. A long record has many, so they are small.
struct ValueDeviation {
  float distance = NAN;    ///< The larger of `co` and `cross`; NaN if it was not compared.
  float own_error = 0;     ///< Of the reference.
  float filtered_out = 0;  ///< A noticeable part that the receiver's filter took from the echo.
  float delay = NAN;       ///< The distance of a pulse's group delay.

  [[nodiscard]] bool has_reference() const {
    return distance >= 0 && own_error <= small_reference_error;
  }
  [[nodiscard]] double upper_bound() const { return double{distance} + own_error; }
  [[nodiscard]] double lower_bound() const { return std::max(double{distance} - own_error, 0.0); }
};

/// As [frequency], or as [channel][sample].
using Deviation = std::vector<ValueDeviation>;

/// Whether freezing the plasma gives a pulse a small error. Throws as FrozenSolver::solve does.
bool can_freeze_pulse(const FrozenSolver& solver, const Progress& progress);

/// An error with the frequency and the time of the value that has this index.
LargestError located(const Signals& signals, std::size_t index, double error);

/// From the values of another solution. Its `error`, if it has one, is its own error.
Deviation compare(const Reflection& reflection, const Reflection& reference);

/// From a run of the same case, which has `stride` samples for each one of these.
Deviation compare(const Signals& signals, const Signals& reference, std::size_t stride = 1);

/// A record or a burst that is not compared whole is compared in at least so many samples or
/// chirps.
inline constexpr std::size_t fewest_samples_compared = 2048;
inline constexpr std::size_t fewest_chirps_compared = 4;

struct Coverage {
  bool counts_freezing = true;  ///< Whether the error of freezing is the reference's own.
  /// A record in a changing plasma that needs more solutions is compared in stretches.
  double most_solutions = HUGE_VAL;
  double shift = 0;                ///< As for a ToneRecorder.
  double most_moments = HUGE_VAL;  ///< As for a ToneRecorder.
};

/// From the signals that a solver of frozen plasmas gives. Throws as FrozenSolver::solve does.
Deviation compare(const FrozenSolver& solver, const Signals& signals, const Coverage& coverage = {},
                  const Progress& progress = Progress());

/// A part of what the receiver of tones should record. It waits in memory while a run steps, so it
/// is kept in single precision.
struct SolvedStretch {
  frozen::Stretch samples;
  std::size_t chirp = 0;    ///< Of a burst.
  bool serves_all = false;  ///< Whether the later chirps are the same.
  std::size_t tones = 0;
  /// [tone][sample][co, cross], first of the echo and then of any transmission.
  std::vector<std::complex<float>> values;
  Deviation of_samples;  ///< Without the distances.
  LargestError filtered_out;
};

/// The slow half of compare() for tones. It needs only the rate and the length of the record.
std::vector<SolvedStretch> solve_stretches(const FrozenSolver& solver, double rate,
                                           std::size_t samples, const Coverage& coverage,
                                           const Progress& progress);

/// The quick half.
Deviation compare(std::span<const SolvedStretch> stretches, const Signals& signals);

}  // namespace yeecho
