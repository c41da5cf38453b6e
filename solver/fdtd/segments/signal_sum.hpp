#pragma once

#include "solver/fdtd/plan/snapshots.hpp"
#include "solver/fdtd/segments/segment_signal.hpp"
#include "solver/fdtd/segments/segments.hpp"

namespace yeecho::fdtd {

/// Adds the signals of a run in the order of its segments, so that it always rounds alike.
class SignalSum {
 public:
  /// The segments must outlive it.
  SignalSum(const Segments& segments, SnapshotFeed::Sink sink);

  /// Whether no signal so far has left a gap.
  [[nodiscard]] bool is_whole() const { return !gap_; }
  /// What earlier segments left ringing, which must be carried through the next one; or null.
  [[nodiscard]] const State* ringing() const { return ringing_ ? &*ringing_ : nullptr; }

  /// Takes a state of a run's only segment, and hands it on at once.
  void pass_on(std::int64_t step, State state);

  /// Takes the next segment's signal, and the signal of carrying on `ringing()` if there was any.
  void add(SegmentSignal own, std::optional<SegmentSignal> carried);

  /// The samples from t = 0 up to the first gap; of a burst, the chirps before it. It is not
  /// verified. Nothing may follow this.
  [[nodiscard]] Result finish();

 private:
  void take(SegmentSignal signal, const Problem& stepped);
  void emit_snapshots(std::int64_t up_to);

  const Segments& segments_;
  SnapshotFeed feed_;
  std::size_t next_ = 0;             ///< The segment whose signal comes next.
  std::optional<std::int64_t> gap_;  ///< The step in that segment after which something is missing.
  Result result_;
  Reception reception_;
  Suddenness suddenness_;
  std::optional<State> ringing_;
  std::map<std::int64_t, State> snapshots_;
};

}  // namespace yeecho::fdtd
