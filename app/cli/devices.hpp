#pragma once

#include "app/cli/console.hpp"
#include "app/cli/options.hpp"

namespace yeecho {

/// `yeecho devices`: the GPUs seen, whether this build can use each, and the CPU's vector path.
Exit devices_command(const Console& console);

}  // namespace yeecho
