#pragma once

#include "app/cli/console.hpp"
#include "app/cli/options.hpp"
#include "app/fit/fit_file.hpp"

namespace yeecho {

struct FitOptions {
  FitRequest request;
  CaseOptions config;
  OutputOptions output;
};

/// `yeecho fit`: the parameters of a plasma, from the delays of one or more analyses.
Exit fit_command(const FitOptions& options, Console console);

}  // namespace yeecho
