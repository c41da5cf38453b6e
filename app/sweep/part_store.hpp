#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "app/sweep/preflight.hpp"
#include "app/sweep/presence.hpp"
#include "io/hdf5/output_file.hpp"
#include "io/record/record.hpp"

namespace yeecho {

/// Encoded records by their case's index.
using EncodedCases = std::map<std::size_t, std::string>;

/// The finished cases of a sweep, as immutable files in OUTPUT.parts/FINGERPRINT/. A part holds
/// any cases, so it does not matter which machine, batch or process made it, or whether two did.
class PartStore {
 public:
  /// `fingerprint` stands for all that the results depend on.
  PartStore(const std::filesystem::path& output, const std::string& fingerprint, std::size_t cases);

  /// The last process to leave removes the folder, if it is empty or has been discarded.
  ~PartStore();

  /// Takes in the parts that hold cases of `range`, and deletes those that are damaged. Returns
  /// warnings about them, and about parts of another fingerprint.
  Warnings scan(CaseRange range);

  /// Writes, syncs and renames one part. Threads may call it at once, for different cases.
  void add(const EncodedCases& cases);

  [[nodiscard]] bool has(std::size_t index) const { return places_[index].part != absent; }
  [[nodiscard]] std::size_t case_count() const { return places_.size(); }

  /// The records of `range` that it has. Throws RunError if a part has changed since it was seen.
  [[nodiscard]] std::map<std::size_t, CaseRecord> read(CaseRange range) const;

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
  std::uint32_t salt_;  ///< Starts each checksum, so a part copied from another sweep fails it.
  std::mutex adding_;
  std::vector<std::filesystem::path> parts_;
  std::vector<Place> places_;
  bool discarded_ = false;
};

}  // namespace yeecho
