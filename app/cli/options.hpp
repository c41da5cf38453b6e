#pragma once
// What the subcommands share.

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "io/config/config.hpp"
#include "io/hdf5/output_file.hpp"
#include "solver/core/hardware.hpp"

namespace yeecho {

/// The exit status of the program.
enum class Exit : std::uint8_t { done = 0, failed = 1, bad_input = 2, interrupted = 130 };

/// Which config to run, and on what.
struct CaseOptions {
  std::optional<std::filesystem::path> config;  ///< None for the built-in example.
  std::vector<std::string> overrides;
  BackendRequest backend;

  [[nodiscard]] ConfigFile read(ReadingRules rules = {}) const;
};

/// The overrides in a file that has one on each line.
std::vector<std::string> read_overrides(const std::string& path);

struct OutputOptions {
  std::filesystem::path path;
  bool force = false;

  [[nodiscard]] Existing existing() const { return force ? Existing::replace : Existing::refuse; }

  /// Throws InputError if the output is this input or holds its data. Even `--force` must not
  /// replace those.
  void protect(const std::filesystem::path& input) const;
  /// The same for every file that the config has read so far.
  void protect(const ConfigFile& config) const;
};

}  // namespace yeecho
