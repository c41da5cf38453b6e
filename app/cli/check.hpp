#pragma once

#include "app/cli/console.hpp"
#include "app/cli/options.hpp"

namespace yeecho {

/// `yeecho check`: what a config would do and cost, without running it.
Exit check_command(const CaseOptions& options, Console console);

/// `yeecho check --kind`, for scripts.
Exit print_kind(const CaseOptions& options, const Console& console);

}  // namespace yeecho
