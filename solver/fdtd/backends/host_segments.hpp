#pragma once

#include "solver/fdtd/backends/backend.hpp"

namespace yeecho::fdtd {

/// Gives a problem a Stepper of its own.
using LoadProblem = std::function<std::unique_ptr<Stepper>(std::span<const Problem* const>)>;

/// Steps time segments on the host's cores, one on each of `workers` threads.
std::unique_ptr<SegmentStepper> make_host_segments(LoadProblem load, std::size_t workers);

/// SegmentBlock::mixed, from the outgoing field after each step of a block, as
/// [polarization][step].
std::vector<Complex> mix(const BlockFormat& format, std::span<const Tone> tones, const Clock& clock,
                         std::int64_t first_step, std::span<const double> outgoing);

}  // namespace yeecho::fdtd
