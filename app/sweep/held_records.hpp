#pragma once

#include <map>
#include <mutex>

#include "io/parts/part_store.hpp"

namespace yeecho {

/// Finished cases that stay in memory, as far as there is room. Their parts are saved all the same,
/// but the merge need not read those again, which saves a third of its time. Threads may share it.
class HeldRecords {
 public:
  using Records = std::map<std::size_t, CaseRecord>;

  void hold(std::size_t index, CaseRecord record);

  /// The finished cases of a block. They leave the memory if it has them all, and otherwise come
  /// from the parts.
  Records take(Range block, const PartStore& parts);

 private:
  std::mutex mutex_;
  Records records_;
  std::size_t values_ = 0;
};

}  // namespace yeecho
