#pragma once

#include <span>
#include <vector>

#include "solver/experiment/tone.hpp"
#include "solver/signal/signals.hpp"

namespace yeecho {

/// The receiver mixes the outgoing field with each launched tone, then filters and decimates it.
struct IqReceiver {
  /// The filter is flat to 3e-5 within this fraction of the sample rate from the launched
  /// frequency, and is 90 dB down from 0.7 of it.
  static constexpr double passband = 0.3;
  /// It passes nothing beyond this fraction of its rate.
  static constexpr double stopband = 1 - passband;
  /// It reaches this many samples before and after each one.
  static constexpr int reach = 8;

  /// What the filter passes of an echo that is shifted by this fraction of the sample rate.
  static double gain(double shift);
};

/// Gives the channels of a reception `count` samples from sample `first` on, with their times and
/// frequencies. New values are zero.
void label(Reception& reception, std::span<const Tone> tones, double rate, std::size_t first,
           std::size_t count);

/// What a part of the field adds to the samples of an IqReceiver. The receiver is linear, so the
/// samples of all parts add up to its record.
struct IqSamples {
  std::int64_t first_sample = 0;  ///< It may lie before the record.
  std::vector<Complex> values;    ///< [sample][signal]

  /// Filters an impulse on each signal, with these areas. Positions must rise from call to call.
  /// Both count time in samples.
  void add(double position, std::span<const Complex> areas);
};

}  // namespace yeecho
