#pragma once

#include <functional>
#include <vector>

#include "solver/signal/result.hpp"

namespace yeecho {

/// What one finished time segment gave. The solver decides what each list means.
using SegmentData = std::vector<std::vector<double>>;

/// Keeps the finished time segments of one run, so that they need not be solved again. Segment k
/// has the key k, and keys up to twice the number of segments are free for the solver's own use.
class SegmentStore {
 public:
  virtual ~SegmentStore() = default;
  [[nodiscard]] virtual bool has(std::size_t key) const = 0;
  [[nodiscard]] virtual SegmentData recall(std::size_t key) const = 0;
  virtual void keep(std::size_t key, SegmentData data) = 0;
};

/// What a caller is told while a batch of cases runs. Each member may be left empty.
struct Observer {
  /// These two take the rows of the case with this index, in order. The rows of a lone case come on
  /// the caller's thread.
  std::function<void(std::size_t, const Snapshot&)> snapshot = {};
  std::function<void(std::size_t, const WaveField&)> wave = {};
  /// The case with this index runs again with this change, so its earlier rows no longer count.
  std::function<void(std::size_t, const std::string&)> restart = {};
  /// Called several times a second with the fraction done. Returning false interrupts the batch.
  std::function<bool(double)> progress = {};
  SegmentStore* store = nullptr;  ///< Only for a lone case with several time segments.
};

}  // namespace yeecho
