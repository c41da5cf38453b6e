#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include <vector>

#include "solver/core/errors.hpp"
#include "solver/core/hardware.hpp"
#include "solver/core/progress.hpp"
#include "solver/core/warning.hpp"
#include "solver/experiment/experiment.hpp"
#include "solver/experiment/numerics.hpp"
#include "solver/signal/signals.hpp"

namespace yeecho {

/// The wave's total field along the user's axes, in V/m and T.
struct Snapshot {
  double time = 0;
  std::array<std::vector<double>, 3> e;  ///< On the nodes.
  std::vector<double> by;                ///< Between the nodes, half a step before `time`.
  std::vector<double> bz;
  std::vector<double> density;  ///< Empty for a static plasma.
};

/// What `count` of them take in a file, with their positions.
inline double snapshot_bytes(const Experiment& experiment, std::size_t nodes, std::size_t count) {
  const std::size_t positions = count == 0 ? 0 : experiment.antenna ? 4 : 2;
  return static_cast<double>(sizeof(double) * nodes *
                             (count * (changes(experiment.plasma) ? 6 : 5) + positions));
}

/// The plasma at t = 0 in two dimensions, as [x][y].
struct PlasmaMap {
  std::vector<double> x;
  std::vector<double> y;
  /// These are empty unless the output has /plasma.
  std::vector<double> density = {};
  std::vector<double> cutoff_frequency = {};  ///< The O mode's, or the X mode's right-hand one.
  std::vector<double> psi_n = {};
  /// The axis of the source's beam at some frequencies, as [frequency][point].
  std::vector<double> ray_frequency = {};
  std::vector<double> ray_x = {};
  std::vector<double> ray_y = {};
};

/// One frequency in the plasma at t = 0: on evenly spaced nodes, or on those of a PlasmaMap.
struct WaveField {
  double frequency = 0;
  /// Along the user's axes, for 1 V/m launched. For a beam in one dimension, it is the plane wave
  /// along its axis.
  std::array<std::vector<Complex>, 3> e;
  /// A small dn(x) changes `co` by the integral of this times dn, over x and any y.
  std::vector<Complex> sensitivity;
  std::size_t columns = 0;  ///< The nodes along y, if there are any.
  Complex echo = 0;         ///< The `co` of a slab.
};

enum class Status { complete, interrupted, failed };

inline const char* name_of(Status status) {
  return status == Status::complete ? "complete"
         : status == Status::failed ? "failed"
                                    : "interrupted";
}

/// Where a run's `verified_error` comes from.
enum class VerifiedOn {
  signal,       ///< Its distance from the frequency-domain solution.
  finer_grid,   ///< Its distance from a finer run.
  own_estimate  ///< The solver refined its solution until that had converged.
};

inline const char* name_of(VerifiedOn on) {
  constexpr std::array names{"signal", "finer grid", "own estimate"};
  return names.at(static_cast<std::size_t>(on));
}

/// The parts of a result's error that decide what to refine.
struct ErrorBudget {
  int stalls = 0;  ///< How many refinements have left most of the miss.
  /// The largest error that is neither the model's nor the receiver's. An error of the delay counts
  /// too.
  LargestError miss;
  LargestError filtered_out;  ///< What the receiver's filter took from the echo.
  /// These are found only for a miss above the tolerance.
  double grid = 0;        ///< The part of it that more cells remove,
  std::size_t cells = 0;  ///< and how many would do that.
  std::string advice;     ///< What the user can do about it.
};

/// What one case gave. A run that stopped early holds what it had by then.
struct Result : Signals {
  Status status = Status::complete;
  std::optional<RunError> failure;
  std::int64_t steps = 0;            ///< The time steps taken.
  std::int64_t stepped_updates = 0;  ///< The cell updates that were really computed.
  std::int64_t solves = 0;           ///< The frozen plasmas that were solved in two dimensions.
  std::int64_t time_segments = 1;
  double solver_seconds = 0;  ///< Its fraction of its batch's time, so that fractions add up.
  std::optional<double> verified_error;  ///< For a complete run.
  VerifiedOn verified_on = VerifiedOn::signal;
  double error_scale = 1;  ///< The errors of the launching antenna are relative to this signal.
  ErrorBudget budget;
  /// What a solver that refines as it runs has ended with.
  std::optional<Choices> chosen;
  std::optional<Precision> precision;
  /// When the plasma changed much faster than the plan foresaw, if it did. The check looks there.
  std::optional<double> sudden_change;
  bool still_rings = false;              ///< Whether a pulse's echo went on after its record.
  std::optional<Reflection> reference;   ///< The check's values, if they may replace some.
  std::vector<std::string> refinements;  ///< What each refinement changed.
  Warnings warnings;                     ///< Those that the run adds to the plan's.

  void fail(const Error& error) {
    status = Status::failed;
    failure =
        error.place().empty() ? RunError(error.what()) : RunError(error.place(), error.problem());
    verified_error.reset();
  }
};

/// The only one of these results. Throws RunError if it failed, and Stopped if it was interrupted.
inline Result completed(std::vector<Result> results) {
  Result& result = results.front();
  if (result.failure) throw RunError(*result.failure);
  if (result.status != Status::complete) throw Stopped();
  return std::move(result);
}

}  // namespace yeecho
