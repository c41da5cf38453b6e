#pragma once
// Work that goes on after a kill and spreads over machines: the cases of a sweep, or the time
// segments of a long run.

#include <optional>
#include <span>

#include "io/parts/part_store.hpp"
#include "solver/core/stopwatch.hpp"
#include "solver/interface/observer.hpp"

namespace yeecho {

/// Shard `index` of `count`, from 0.
struct Shard {
  std::size_t index = 0;
  std::size_t count = 1;
};

/// Numbered items, each of which is saved in a part soon after it is done.
class Job : public SegmentStore {
 public:
  /// `identity` stands for all that the items depend on, but for the version. `work` weighs each
  /// item. A shard is a run of items with an equal fraction of it, so the shards of all machines
  /// fit together.
  Job(std::filesystem::path output, const std::string& identity, std::span<const double> work,
      std::optional<Shard> shard);
  /// After an error, it still tries to save what it has.
  ~Job() override;

  /// Takes in what earlier commands have saved. Returns warnings about parts that cannot be used.
  Warnings resume();

  [[nodiscard]] const std::optional<Shard>& shard() const { return shard_; }
  /// The items of the shard, or else all.
  [[nodiscard]] Range range() const { return range_; }
  /// Those of them that have not been saved.
  [[nodiscard]] std::vector<std::size_t> missing() const;
  [[nodiscard]] std::size_t done() const { return range_.size() - missing().size(); }
  [[nodiscard]] const PartStore& parts() const { return parts_; }
  /// An output has it as its attribute `fingerprint`, to say that it was made from these parts.
  [[nodiscard]] const std::string& fingerprint() const { return fingerprint_; }
  [[nodiscard]] bool has_made(const std::filesystem::path& file) const;

  /// Threads may call these three at once.
  void keep(std::size_t item, const CaseRecord& record);
  void save_if_due();
  void save();

  [[nodiscard]] bool has(std::size_t key) const override { return parts_.has(key); }
  [[nodiscard]] SegmentData recall(std::size_t key) const override;
  void keep(std::size_t key, SegmentData data) override;

  /// No command will resume this job, so its parts may go.
  void discard();
  /// The output is whole, so a partial file of this job goes too.
  void finish();

 private:
  std::filesystem::path output_;
  std::string fingerprint_;
  std::optional<Shard> shard_;
  Range range_;
  PartStore parts_;

  std::mutex mutex_;
  EncodedItems unsaved_;
  std::size_t unsaved_bytes_ = 0;
  Stopwatch since_saving_;
};

}  // namespace yeecho
