#pragma once

#include <filesystem>

namespace yeecho {

/// A file that tells other processes that this one works in a folder. Unlike a lock, it is seen
/// from every node of a cluster, whatever the file system.
class Presence {
 public:
  /// Makes the folder if need be. Throws RunError.
  explicit Presence(const std::filesystem::path& folder);
  Presence(const Presence&) = delete;
  Presence& operator=(const Presence&) = delete;
  ~Presence() { leave(); }

  /// Shows that this process is still at work, and makes the folder again if it has gone.
  void renew() const;
  void leave() const;

  /// Whether `file` is the presence of a process that may be alive. That is known for a process of
  /// this node. One of another node counts as alive until its file is abandoned.
  [[nodiscard]] static bool is_alive(const std::filesystem::path& file);

 private:
  std::filesystem::path file_;
};

/// Whether nothing has written to the file for an hour.
bool is_abandoned(const std::filesystem::path& file);

}  // namespace yeecho
