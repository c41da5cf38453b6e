#pragma once

#include <functional>

#include "solver/fdtd/segments/segments.hpp"
#include "solver/fdtd/segments/share.hpp"

namespace yeecho::fdtd {

/// Adds the shares of a run in the order of its segments, so that it always rounds alike.
class ShareSum {
 public:
  /// Takes the state of a snapshot, with its step. It may throw RunError.
  using StateSink = std::function<void(std::int64_t, const State&)>;

  /// The segments must outlive it.
  ShareSum(const Segments& segments, StateSink sink);

  /// Whether no share so far has left a gap.
  [[nodiscard]] bool is_whole() const { return !gap_; }
  /// What earlier segments left ringing, which must be carried through the next one; or null.
  [[nodiscard]] const State* ringing() const { return ringing_ ? &*ringing_ : nullptr; }

  /// Takes the next segment's share, and the share of carrying on `ringing()` if there was any.
  void add(Share own, std::optional<Share> carried);

  /// The samples from t = 0 up to the first gap; of a burst, the chirps before it. It is not
  /// verified. Nothing may follow this.
  [[nodiscard]] Result finish();

 private:
  void take(Share share, const Problem& stepped);
  void emit_snapshots(std::int64_t up_to);

  const Segments& segments_;
  StateSink sink_;
  std::size_t next_ = 0;             ///< The segment whose share comes next.
  std::optional<std::int64_t> gap_;  ///< The step in that segment after which something is missing.
  Result result_;
  Reception reception_;
  Suddenness suddenness_;
  std::optional<State> ringing_;
  std::map<std::int64_t, State> snapshots_;
  std::size_t snapshots_emitted_ = 0;
};

}  // namespace yeecho::fdtd
