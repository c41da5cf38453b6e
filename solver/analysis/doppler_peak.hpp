#pragma once

#include <span>

#include "solver/core/complex.hpp"

namespace yeecho {

/// The Gaussian that fits the backscattered part of a spectrum. All of it is NaN if there is none.
struct DopplerPeak {
  double shift = NAN;        ///< Received less launched, in Hz.
  double shift_error = NAN;  ///< One standard deviation, from the length of the record.
  double width = NAN;        ///< The Gaussian's standard deviation.
  double power = NAN;
};

/// `mirror_power` is the most that the antenna can get of the mirror reflection.
DopplerPeak doppler_peak(std::span<const Complex> signal, double sample_rate, double mirror_power);

}  // namespace yeecho
