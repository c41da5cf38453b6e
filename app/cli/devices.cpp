#include <algorithm>
#include <cstdio>
#include "app/cli/commands.hpp"

namespace yeecho {

Exit devices_command(const Console& console) {
  std::vector<std::string> lines;
  for (const Solver* solver : solvers()) {
    for (std::string& line : solver->devices()) {
      if (std::ranges::count(lines, line) > 0) continue;
      if (!console.is_json()) std::puts(line.c_str());
      lines.push_back(std::move(line));
    }
  }
  console.quantities({{"devices", lines}});
  return Exit::done;
}

}  // namespace yeecho
