#pragma once
// How a solution in a frozen plasma stands for a changing one.

#include "solver/optics/preview.hpp"
#include "solver/signal/signals.hpp"

namespace yeecho::frozen {

/// What is known of the errors of a spectrum or a record.
struct Errors {
  LargestError solution;           ///< Of the mesh, and of the samples in time.
  LargestError freezing;           ///< From the change of the plasma during one echo.
  LargestError filtered_out = {};  ///< What the receiver's filter took, if noticeable.

  [[nodiscard]] double total() const { return solution.error + freezing.error; }
  void take(const Errors& other) {
    solution.take(other.solution);
    freezing.take(other.freezing);
    filtered_out.take(other.filtered_out);
  }
};

/// How long after its launch a wave is half way through its journey, by geometrical optics. It
/// passes each place as long before this moment as after it, so the plasma is frozen then.
double half_journey(const Experiment& experiment, const Preview& preview, double frequency);

/// About the error of freezing a plasma that moves the echo by `shift` Hz.
double expected_freezing(const Preview& preview, double shift);

/// Whether the plasma shifts the echo by next to nothing of a receiver's sample rate.
inline bool is_small_shift(double shift, double rate) { return shift < rate / 8000; }

/// Half the second difference of three responses, less what a steady drift of the phase gives. If
/// they are half a delay apart, it bounds the error of freezing the plasma.
double bend(const Response& before, const Response& now, const Response& after);

}  // namespace yeecho::frozen
