#include "app/cli/options.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/hdf5/linked_files.hpp"
#include "io/import/frames.hpp"
#include "io/import/text.hpp"
#include "io/limits.hpp"
#include "solver/core/errors.hpp"

namespace yeecho {

ConfigFile CaseOptions::read(ReadingRules rules) const {
  if (config) return read_config_file(*config, overrides, read_frames, rules);
  return {example_config(), "built-in example", std::filesystem::current_path(), overrides,
          read_frames};
}

std::vector<std::string> read_overrides(const std::string& path) {
  using importing::trimmed;
  const importing::TextFile file =
      importing::read_text_file(path, "--set-from reads one KEY.PATH=VALUE on each line");
  if (file.text.size() > limits::config_bytes) {
    throw InputError(path, fmt::format("is larger than the limit of {} MB; thin out its tables",
                                       limits::config_bytes / 1'000'000));
  }
  std::vector<std::string> overrides;
  for (importing::Lines lines(file); lines.next();) {
    const std::string_view line = trimmed(lines.line());
    if (line.starts_with('#') || line.starts_with("//")) continue;
    const std::size_t equals = line.find('=');
    if (equals == std::string_view::npos)
      throw lines.error("has no value; write one KEY.PATH=VALUE on each line");
    overrides.push_back(
        fmt::format("{}={}", trimmed(line.substr(0, equals)), trimmed(line.substr(equals + 1))));
  }
  return overrides;
}

void OutputOptions::protect(const std::filesystem::path& input) const {
  std::error_code missing;
  if (!std::filesystem::exists(path, missing)) return;
  const auto is_output = [&](const std::filesystem::path& file) {
    return std::filesystem::equivalent(path, file, missing);
  };
  if (is_output(input) || std::ranges::any_of(linked_files(input), is_output)) {
    throw InputError(path.string(), "is also the input; choose another output with -o");
  }
}

void OutputOptions::protect(const ConfigFile& config) const {
  for (const std::filesystem::path& input : config.files()) {
    protect(input);
    OutputOptions{partial_name(path)}.protect(input);
  }
}

}  // namespace yeecho
