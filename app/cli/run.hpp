#pragma once

#include "app/cli/console.hpp"
#include "app/cli/options.hpp"

namespace yeecho {

struct RunOptions {
  CaseOptions input;
  OutputOptions output{"result.h5"};
  std::optional<std::string> shard = {};  ///< K/N
};

/// `yeecho run`: one case, from its config to its result file. A run in time segments
/// resumes from the parts that it finds, and a shard only leaves parts.
Exit run_command(const RunOptions& options, Console console);

}  // namespace yeecho
