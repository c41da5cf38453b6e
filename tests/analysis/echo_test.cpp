// From the field at the antenna to the reflection, for echoes that are delayed copies of the pulse.

#include <gtest/gtest.h>

#include <cmath>

#include "solver/core/spacing.hpp"
#include "solver/experiment/pulse.hpp"
#include "solver/signal/decay_criterion.hpp"
#include "solver/signal/reflection.hpp"

namespace yeecho {
namespace {

/// The wider the band, the more of the pulse lies above it.
constexpr Band echo_bands[] = {{59e9, 60e9}, {30e9, 60e9}, {0.1e9, 60e9}};

Echo delayed_pulse(const Pulse& pulse, double delay, double amplitude, std::size_t samples) {
  Echo echo;
  for (std::size_t k = 0; k < samples; ++k) {
    echo.time.push_back(static_cast<double>(k) / echo_rate(pulse, false));
    echo.co.push_back(amplitude * pulse.field(echo.time.back() - delay));
  }
  echo.cross.resize(samples);
  return echo;
}

TEST(Echo, KeepsEveryTurnOfThePhaseBetweenFewFrequencies) {
  for (const Band band : echo_bands) {
    const Pulse pulse(band);
    const std::vector<double> frequencies = evenly_spaced(band.low, band.high, 3);
    for (const std::size_t samples : {4095, 4096, 4097, 4098}) {
      for (const double delay : {1e-9, 5e-9, 10e-9}) {
        const Reflection found =
            reflection_of(delayed_pulse(pulse, delay, 1, samples), echo_rate(pulse, false), pulse,
                          frequencies, {}, 2 * pi * band.low * delay);
        for (std::size_t k = 0; k < frequencies.size(); ++k) {
          // The pulse is cut off at 1.5e-8, and its spectrum has a fifth of its peak at the ends.
          EXPECT_NEAR(found.phase[k], 2 * pi * frequencies[k] * delay, 1e-7) << band.low;
        }
      }
    }
  }
}

TEST(Echo, IsStillArrivingAboveAMilliradian) {
  for (const Band band : {echo_bands[1], echo_bands[2]}) {
    const Pulse pulse(band);
    const DecayCriterion criterion(pulse, echo_rate(pulse, false));
    const std::size_t samples = 2 * criterion.hop();
    // These pulses are so short that the middle of the window weighs them by 0.99 or more.
    const double middle = DecayCriterion::hop_time(pulse);
    const auto loud = criterion.still_arriving(delayed_pulse(pulse, middle, 1.05e-3, samples));
    EXPECT_GT(loud.value_or(Band{}).high, 0.98 * band.high);  // A bin is 1/85 of that.
    EXPECT_FALSE(criterion.still_arriving(delayed_pulse(pulse, middle, 0.95e-3, samples)));
  }
}

}  // namespace
}  // namespace yeecho
