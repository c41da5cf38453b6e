#pragma once

#include "app/cli/console.hpp"
#include "app/cli/options.hpp"
#include "io/import/import.hpp"

namespace yeecho {

struct ImportOptions {
  importing::Request request;
  OutputOptions output;
};

/// `yeecho import`: machine files or a table to a runnable config.
Exit import_command(const ImportOptions& options, const Console& console);

}  // namespace yeecho
