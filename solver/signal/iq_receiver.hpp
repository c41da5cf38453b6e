#pragma once

#include <span>
#include <vector>

#include "solver/signal/resampler.hpp"
#include "solver/signal/signals.hpp"

namespace yeecho {

/// Mixes the outgoing field with each launched tone, then filters and decimates it as it comes.
class IqReceiver {
 public:
  /// The filter is flat to 3e-5 within this fraction of the sample rate from the launched
  /// frequency, and is 90 dB down from 0.7 of it.
  static constexpr double passband = 0.3;
  /// It passes nothing beyond this share of its rate.
  static constexpr double stopband = 1 - passband;
  /// It reaches this many samples before and after each one.
  static constexpr int reach = 8;

  /// What the filter passes of an echo that is shifted by this fraction of the sample rate.
  static double gain(double shift);

  /// `highest` is the highest frequency launched, at any time.
  IqReceiver(std::vector<Tone> tones, double highest, const Clock& clock, double rate,
             std::size_t samples);

  /// Takes the outgoing field after each of the next steps. `cross` is empty if there is none.
  void take(std::span<const double> co, std::span<const double> cross);

  /// The samples that are complete so far.
  [[nodiscard]] Reception reception() const;

 private:
  void mix(double co, double cross);

  std::vector<Tone> tones_;
  double rate_;
  std::int64_t samples_;
  std::int64_t decimation_;  ///< Mixing runs at this multiple of the sample rate.
  std::int64_t mixed_ = 0;
  Resampler co_;
  Resampler cross_;
  std::vector<Channel> channels_;  ///< Without their frequencies.
};

/// Gives the channels of a reception `count` samples from sample `first` on, with their times and
/// frequencies. New values are zero.
void label(Reception& reception, std::span<const Tone> tones, double rate, std::size_t first,
           std::size_t count);

/// What a part of the field adds to the samples of an IqReceiver. The receiver is linear, so the
/// shares of all parts add up to its record.
struct IqShare {
  std::int64_t first_sample = 0;  ///< It may lie before the record.
  std::vector<Complex> values;    ///< [sample][signal]

  /// Filters an impulse on each signal, with these areas. Positions must rise from call to call.
  /// Both count time in samples.
  void add(double position, std::span<const Complex> areas);
};

}  // namespace yeecho
