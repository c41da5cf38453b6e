#include "io/parts/presence.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <fstream>

#include "io/parts/record.hpp"
#include "solver/core/errors.hpp"

namespace yeecho {
namespace {

namespace fs = std::filesystem;

constexpr const char* ending = ".presence";

/// The start of the name of each file from this node. A container numbers its processes anew, so it
/// counts as a node of its own.
std::string node_prefix() {
  std::array<char, 256> host{};
  ::gethostname(host.data(), host.size() - 1);
  std::error_code unknown;
  const fs::path numbering = fs::read_symlink("/proc/self/ns/pid", unknown);
  return fmt::format("{:08x}-", checksum(host.data() + numbering.string()));
}

}  // namespace

Presence::Presence(const fs::path& folder)
    : file_(folder / fmt::format("{}{}{}", node_prefix(), ::getpid(), ending)) {
  renew();
}

void Presence::renew() const {
  // The last process to leave may remove the folder at any moment until this file is in it.
  constexpr int attempts = 10;
  std::error_code error;
  for (int attempt = 0; attempt < attempts; ++attempt) {
    fs::create_directories(file_.parent_path(), error);
    if (std::ofstream(file_)) return;
    if (!error) error.assign(errno, std::generic_category());
  }
  throw RunError(
      fmt::format("{}: cannot write: {}", file_.parent_path().string(), error.message()));
}

void Presence::leave() const {
  std::error_code left_behind;
  fs::remove(file_, left_behind);
}

bool Presence::is_alive(const fs::path& file) {
  if (file.extension() != ending) return false;
  const std::string name = file.filename().string();
  const std::string here = node_prefix();
  if (!name.starts_with(here)) return !is_abandoned(file);
  const auto process = static_cast<pid_t>(std::strtol(&name[here.size()], nullptr, 10));
  return ::kill(process, 0) == 0 || errno == EPERM;
}

bool is_abandoned(const fs::path& file) {
  std::error_code gone;
  const auto written = fs::last_write_time(file, gone);
  return !gone && written < fs::file_time_type::clock::now() - std::chrono::hours(1);
}

}  // namespace yeecho
