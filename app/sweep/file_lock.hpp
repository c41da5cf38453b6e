#pragma once

#include <filesystem>

namespace yeecho {

/// An advisory lock that ends with its process, so a kill cannot leave it held. It only saves work:
/// a file system may have no locks, or locks that other nodes do not see.
class FileLock {
 public:
  /// Makes the file if need be, and waits for the lock.
  explicit FileLock(const std::filesystem::path& file);
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;
  ~FileLock();

 private:
  int descriptor_;
};

}  // namespace yeecho
