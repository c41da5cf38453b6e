#pragma once
// The commands whose work is done by the Python package.

#include <string>
#include <vector>

#include "app/cli/console.hpp"
#include "app/cli/options.hpp"

namespace yeecho {

struct PythonTask {
  const char* command;
  const char* module;   ///< Its `main` takes the input, the file to write, and `arguments`.
  const char* needs;    ///< The packages, in words.
  const char* install;  ///< How to get them, if the yeecho package is beside the program.
  const char* extra;    ///< Of the yeecho package, such as "[imas]".
  std::vector<std::string> arguments;
};

/// Turns one of yeecho's files into `output`, with the first Python that has the packages.
Exit run_python_task(const PythonTask& task, const std::filesystem::path& input,
                     const OutputOptions& output, const Console& console);

}  // namespace yeecho
