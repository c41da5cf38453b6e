#pragma once

#include "solver/fdtd/backends/backend.hpp"

namespace yeecho::fdtd {

/// Gives a problem a Stepper of its own.
using LoadProblem = std::function<std::unique_ptr<Stepper>(std::span<const Problem* const>)>;

/// Steps time segments on the host's cores, one on each of `workers` threads.
std::unique_ptr<SegmentStepper> make_host_segments(LoadProblem load, std::size_t workers);

}  // namespace yeecho::fdtd
