#include "app/sweep/file_lock.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

namespace yeecho {

FileLock::FileLock(const std::filesystem::path& file)
    : descriptor_(::open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666)) {
  ::flock(descriptor_, LOCK_EX);
}

FileLock::~FileLock() { ::close(descriptor_); }

}  // namespace yeecho
