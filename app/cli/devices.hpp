#pragma once

#include "app/cli/options.hpp"

namespace yeecho {

/// `yeecho devices`: the GPUs seen, whether this build can use each, and the CPU's vector path.
Exit devices_command();

}  // namespace yeecho
