#pragma once

#include <filesystem>

namespace yeecho {

/// An advisory lock that ends with its process, so a kill cannot leave it held. On a file system
/// without locks it holds nothing, and `try_exclusive` is never granted.
class FileLock {
 public:
  enum class Kind { shared, exclusive };

  /// Makes the file and its folders if need be, and waits for the lock. Throws RunError.
  FileLock(const std::filesystem::path& file, Kind kind);
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;
  ~FileLock();

  /// Gives the lock up, and takes it alone if no other process holds it.
  [[nodiscard]] bool try_exclusive() const;

 private:
  int descriptor_ = -1;
};

}  // namespace yeecho
