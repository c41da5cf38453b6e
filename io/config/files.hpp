#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "io/config/config.hpp"
#include "io/config/json.hpp"
#include "io/config/key_path.hpp"

namespace yeecho::config {

/// The files that a config names. Each is read once, however many cases and threads ask.
class Files {
 public:
  explicit Files(FramesReader read_frames) : read_frames_(std::move(read_frames)) {}

  /// Frees `value`, which belongs at `path`, from the folder that its paths start in: a plasma file
  /// is put in place, and the path of a replayed file is made absolute.
  void pin(const KeyPath& path, Json& value, const std::filesystem::path& folder) const;

  [[nodiscard]] ReplayFile replay(const ReplayRequest& request) const;

  /// Those that have been read so far.
  [[nodiscard]] std::vector<std::filesystem::path> paths() const;

 private:
  [[nodiscard]] std::shared_ptr<const Json> plasma(const std::filesystem::path& path) const;

  FramesReader read_frames_;
  mutable std::mutex mutex_;
  mutable std::map<std::filesystem::path, std::shared_ptr<const Json>> plasmas_;
  mutable std::map<ReplayRequest, ReplayFile> replays_;
};

}  // namespace yeecho::config
