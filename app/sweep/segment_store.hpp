#pragma once

#include "app/sweep/part_store.hpp"
#include "solver/core/stopwatch.hpp"
#include "solver/fdtd/segments/segmented_runs.hpp"

namespace yeecho {

/// Whether a file is a result that was made from the parts with this fingerprint.
bool has_fingerprint(const std::filesystem::path& file, const std::string& fingerprint);

/// The finished time segments of one run, kept as parts like a sweep's cases.
class SegmentStore : public fdtd::ShareStore {
 public:
  /// `config` is the resolved config, from which `segments` were planned. They must outlive it.
  SegmentStore(const std::filesystem::path& output, const std::string& config,
               const fdtd::Segments& segments, const fdtd::Backend& backend);

  /// After an error, it still tries to write what it has.
  ~SegmentStore() override;

  [[nodiscard]] const fdtd::Segments& segments() const { return segments_; }
  /// It stands for all that the shares depend on.
  [[nodiscard]] std::string fingerprint() const { return parts_.folder().filename(); }
  [[nodiscard]] PartStore& parts() { return parts_; }
  /// How many segments of `range` it has.
  [[nodiscard]] std::size_t count(CaseRange range) const;

  [[nodiscard]] bool has(std::size_t key) const override { return parts_.has(key); }
  [[nodiscard]] fdtd::Share recall(std::size_t key) const override;
  void keep(std::size_t key, const fdtd::Share& share) override;

  /// Writes the shares that were kept since the last part, if that was a while ago. Each part costs
  /// a sync, so a short run writes none.
  void write_if_due();
  void write();
  /// The run is over, so the parts may go.
  void discard();

 private:
  const fdtd::Segments& segments_;
  PartStore parts_;
  EncodedCases unwritten_;
  Stopwatch written_;
};

}  // namespace yeecho
