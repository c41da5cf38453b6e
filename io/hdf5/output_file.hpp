#pragma once

#include <filesystem>
#include <string>

namespace yeecho {

/// Whether a file that is already there may be replaced: `--force`.
enum class Existing { refuse, replace };

/// A file of any format that gets its name only when it is whole. Write to `temporary()`, close it,
/// then commit. Without a commit nothing is left behind, and an older file stays as it was.
class OutputFile {
 public:
  /// Make it before any work: it throws InputError if `name` is taken or cannot be written.
  /// The temporary file lies beside `name`, or in `scratch`, a folder of the same file system.
  OutputFile(std::filesystem::path name, Existing existing,
             const std::filesystem::path& scratch = {});
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  [[nodiscard]] const std::filesystem::path& name() const { return name_; }
  [[nodiscard]] const std::filesystem::path& temporary() const { return temporary_; }

  /// Throws InputError, ending in `way_out`, if the limit or the disk has no room for `bytes`.
  void require_room(double bytes, const std::string& way_out) const;

  /// Syncs and renames, or throws RunError. If another process has taken the name meanwhile, and
  /// it may not be replaced, the work is kept under a name that the error gives.
  void commit();

  /// Syncs and renames to `partial_name(name())`, replacing any older partial file.
  void commit_partial();

 private:
  std::filesystem::path name_;
  std::filesystem::path target_;  ///< `name_` with links followed.
  std::filesystem::path temporary_;
  Existing existing_;
};

/// Throws InputError, from `place` to `way_out`, for an output above `limits::output_bytes`.
void require_within_limit(const std::string& place, double bytes, const std::string& way_out);

/// Throws RunError with the reason in `errno`.
[[noreturn]] void fail_to_write(const std::filesystem::path& name);

/// result.h5 gives result.partial.h5.
std::filesystem::path partial_name(const std::filesystem::path& name);

/// Sixteen random hexadecimal digits, for a file name that no other process or host will choose.
std::string unique_tag();

/// Such as "42.4 MB".
std::string format_bytes(double bytes);

}  // namespace yeecho
