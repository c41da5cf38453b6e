#pragma once

#include <map>

#include "solver/fdtd/plan/plasma_updates.hpp"
#include "solver/interface/observer.hpp"
#include "solver/signal/iq_receiver.hpp"
#include "solver/signal/result.hpp"

namespace yeecho::fdtd {

/// What one time segment adds to its run.
struct SegmentSignal {
  Status status = Status::complete;
  std::optional<RunError> failure;
  std::int64_t first_step = 0;
  std::int64_t last_step = 0;
  double seconds = 0;  ///< Its part of the stepping's time, so that the parts add up.
  IqSamples received;  ///< With the signals of a SegmentBlock.
  std::map<std::int64_t, State> snapshots;  ///< By step.
  std::optional<State> ringing;             ///< At `last_step`, if the tail had not died away.
  Suddenness suddenness;
};

/// A complete signal as a store keeps it, and back.
SegmentData data_of(const SegmentSignal& signal);
SegmentSignal signal_of(const SegmentData& data);

}  // namespace yeecho::fdtd
