#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "io/hdf5/output_file.hpp"
#include "io/parts/presence.hpp"
#include "io/parts/record.hpp"

namespace yeecho {

/// The items from `first` up to, but without, `end`.
struct Range {
  std::size_t first = 0;
  std::size_t end = 0;

  [[nodiscard]] std::size_t size() const { return end - first; }
};

/// Encoded records by their item's index.
using EncodedItems = std::map<std::size_t, std::string>;

/// The finished items of a job, as immutable files in OUTPUT.parts/FINGERPRINT/. A part holds any
/// items, so it does not matter which machine, batch or process made it, or whether two did.
class PartStore {
 public:
  /// `fingerprint` stands for all that the results depend on.
  PartStore(const std::filesystem::path& output, const std::string& fingerprint);

  /// The last process to leave removes the folder, if it is empty or has been discarded.
  ~PartStore();

  /// Takes in the parts that hold items of `range`, and deletes those that are damaged. Returns
  /// warnings about them, and about parts of another fingerprint.
  Warnings scan(Range range);

  /// Writes, syncs and renames one part. Threads may call it at once, for different items.
  void add(const EncodedItems& items);

  [[nodiscard]] bool has(std::size_t index) const {
    return index < places_.size() && places_[index].part != absent;
  }

  /// The records of `range` that it has. Throws RunError if a part has changed since it was seen.
  [[nodiscard]] std::map<std::size_t, CaseRecord> read(Range range) const;

  /// An output begun after the work has, so that a refusal is a RunError. Its temporary file lies
  /// among the parts, and goes with them even after a kill.
  [[nodiscard]] OutputFile late_output(const std::filesystem::path& name, Existing existing) const;

  /// The merged file is whole, so the parts may go.
  void discard() { discarded_ = true; }

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }

 private:
  static constexpr std::size_t absent = -1;
  struct Place {
    std::size_t part = absent;
    std::streamoff offset = 0;
  };

  bool take_in(const std::filesystem::path& part);
  void remember(const std::filesystem::path& part,
                const std::map<std::size_t, std::streamoff>& offsets);

  std::filesystem::path folder_;
  Presence presence_;
  std::uint32_t salt_;  ///< Starts each checksum, so a part copied from another job fails it.
  std::mutex adding_;
  std::vector<std::filesystem::path> parts_;
  std::vector<Place> places_;
  bool discarded_ = false;
};

}  // namespace yeecho
