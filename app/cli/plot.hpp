#pragma once

#include "app/cli/console.hpp"
#include "app/cli/options.hpp"

namespace yeecho {

struct PlotOptions {
  std::filesystem::path file;
  OutputOptions output{"figure.png"};
};

/// Draws a result, a sweep or an analysis with the Python package.
Exit plot_command(const PlotOptions& options, const Console& console);

}  // namespace yeecho
