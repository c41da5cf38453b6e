// Loaded with LD_PRELOAD, it makes one write, sync, close or rename of a temporary file fail as on
// a full disk. FAIL_CALL says which, counting from 1.

#include <dlfcn.h>
#include <sys/types.h>

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <string>

namespace {

bool fails(const std::filesystem::path& file) {
  static std::atomic<long> calls = 0;
  const char* const chosen = std::getenv("FAIL_CALL");
  if (chosen == nullptr || file.extension() != ".tmp" || ++calls != std::stol(chosen)) return false;
  std::fputs("injected\n", stderr);
  errno = ENOSPC;
  return true;
}

bool fails(int descriptor) {
  std::error_code closed;
  return fails(
      std::filesystem::read_symlink("/proc/self/fd/" + std::to_string(descriptor), closed));
}

template <class Result, class... Arguments>
Result call_real(const char* name, Arguments... arguments) {
  return reinterpret_cast<Result (*)(Arguments...)>(dlsym(RTLD_NEXT, name))(arguments...);
}

}  // namespace

extern "C" {

ssize_t write(int descriptor, const void* bytes, size_t count) {
  return fails(descriptor) ? -1 : call_real<ssize_t>("write", descriptor, bytes, count);
}

ssize_t writev(int descriptor, const void* blocks, int count) {
  return fails(descriptor) ? -1 : call_real<ssize_t>("writev", descriptor, blocks, count);
}

ssize_t pwrite(int descriptor, const void* bytes, size_t count, off_t at) {
  return fails(descriptor) ? -1 : call_real<ssize_t>("pwrite", descriptor, bytes, count, at);
}

ssize_t pwrite64(int descriptor, const void* bytes, size_t count, off_t at) {
  return pwrite(descriptor, bytes, count, at);
}

int fsync(int descriptor) { return fails(descriptor) ? -1 : call_real<int>("fsync", descriptor); }

int close(int descriptor) {
  const bool failing = fails(descriptor);
  const int status = call_real<int>("close", descriptor);
  return failing ? -1 : status;
}

int renameat2(int from_folder, const char* from, int to_folder, const char* to,
              unsigned flags) noexcept {
  return fails(from) ? -1 : call_real<int>("renameat2", from_folder, from, to_folder, to, flags);
}
}
