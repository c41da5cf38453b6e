#pragma once

#include "app/cli/console.hpp"
#include "app/cli/options.hpp"

namespace yeecho {

struct VerifyOptions {
  std::filesystem::path result;
  std::optional<double> tolerance;  ///< By default 0.01, or the file's own where that is looser.
};

/// `yeecho verify`: a stored result against a more exact solution, over its whole band.
Exit verify_command(const VerifyOptions& options, const Console& console);

}  // namespace yeecho
