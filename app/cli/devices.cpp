#include "app/cli/devices.hpp"

#include <cstdio>

namespace yeecho {

Exit devices_command() {
  for (const std::string& line : describe_devices()) std::puts(line.c_str());
  return Exit::done;
}

}  // namespace yeecho
