#pragma once

#include <string>
#include <vector>

#include "solver/fdtd/backends/backend.hpp"

namespace yeecho::fdtd {

/// As choose_device() does, or the reference backend.
Choice<Backend> choose_backend(const BackendRequest& request);

/// One line for each GPU seen and whether this build can use it, then one for the CPU.
std::vector<std::string> describe_devices();

/// Steps a small problem, several tiles long, with each set of equations. Throws RunError if any
/// field or the received signal differs from the cpu backend's.
void self_test(const Backend& backend);

}  // namespace yeecho::fdtd
