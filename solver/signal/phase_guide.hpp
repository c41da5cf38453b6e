#pragma once

#include <span>
#include <vector>

namespace yeecho {

/// Roughly the continuous phase of the sums of signal[n] exp(i n w dt), up to one multiple of 2 pi.
/// The frequencies can be many radians apart, so it is followed along the whole spectrum.
std::vector<double> phase_guide(std::span<const double> signal, std::span<const double> omega_dts);

}  // namespace yeecho
