#pragma once

#include <optional>

#include "app/cli/console.hpp"
#include "app/cli/options.hpp"

namespace yeecho {

struct ExportOptions {
  std::filesystem::path file;
  OutputOptions output;
  std::vector<std::string> overrides;  ///< Of the antenna's keys.
  std::string dictionary;              ///< Its version; empty for the newest.
};

/// `yeecho export`: a result or an analysis as an IMAS reflectometer IDS.
Exit export_command(const ExportOptions& options, const Console& console);

}  // namespace yeecho
