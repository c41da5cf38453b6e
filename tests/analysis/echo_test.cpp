// From the field at the antenna to the reflection, for echoes that are delayed copies of the pulse.

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "solver/core/spacing.hpp"
#include "solver/experiment/pulse.hpp"
#include "solver/signal/decay_criterion.hpp"
#include "solver/signal/echo_recorder.hpp"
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

TEST(Echo, KeepsEveryTurnOfTwoEchoesAtAnySpacingOfFrequencies) {
  // The phase is that of the stronger echo, and the weaker one only swings it. Close frequencies
  // take it from their delays, and those that are too far apart for that from the guide.
  const Pulse pulse(echo_bands[1]);
  constexpr double strong = 1e-9;
  for (const double weak : {2e-9, 7.67e-9, 11e-9}) {
    for (const double ratio : {0.01, 0.1, 0.5, 0.7, 0.85, 0.95, 0.98}) {
      Echo echo = delayed_pulse(pulse, strong, 1, 2400);
      std::ranges::transform(echo.co, delayed_pulse(pulse, weak, ratio, 2400).co, echo.co.begin(),
                             std::plus());
      for (const std::size_t count : {31, 101, 201, 1001}) {
        const std::vector<double> frequencies = evenly_spaced(30e9, 60e9, count);
        const Reflection found = reflection_of(echo, echo_rate(pulse, false), pulse, frequencies,
                                               {}, 2 * pi * 30e9 * strong);
        for (std::size_t k = 0; k < count; ++k) {
          const double omega = 2 * pi * frequencies[k];
          // As above, but the echoes may cancel down to 0.02.
          ASSERT_NEAR(found.phase[k],
                      omega * strong + std::arg(1.0 + std::polar(ratio, omega * (weak - strong))),
                      3e-7 / (1 - ratio))
              << weak << " s, " << ratio << ", " << count << " frequencies";
        }
      }
    }
  }
}

/// The pulse with a delay of 2 ns, and a copy of it that is moved up by `shift`, in blocks of
/// steps.
Reflection recorded(const Pulse& pulse, double shift, double amplitude, std::size_t block) {
  const Clock clock{1.7e-13, 2000};
  const double rate = echo_rate(pulse, false);
  const AveragedPulse averaged(pulse, clock.dt, rate);
  EchoRecorder recorder(pulse, clock, rate, averaged.width());
  std::vector<double> field(30'000);
  for (std::int64_t n = 0; n < std::ssize(field); ++n) {
    const double time = clock.time(n + 1);
    field[n] = pulse.field(time - 2e-9) * (1 + amplitude * std::cos(2 * pi * shift * time));
  }
  for (std::size_t first = 0; first < field.size(); first += block)
    recorder.take(std::span(field).subspan(first, std::min(block, field.size() - first)), {});
  return reflection_of(recorder.echo(std::ssize(field)), rate, averaged,
                       evenly_spaced(pulse.band().low, pulse.band().high, 5), {}, 0);
}

TEST(Echo, IsAveragedWithoutAnErrorInAnyBlocksOfSteps) {
  const Pulse pulse(echo_bands[1]);
  const Reflection found = recorded(pulse, 0, 0, 30'000);
  for (std::size_t k = 0; k < found.co.size(); ++k) {
    // As above, the cut of the pulse sets the tolerance.
    EXPECT_LT(std::abs(found.co[k] - std::polar(1.0, 2 * pi * found.frequency[k] * 2e-9)), 1e-7);
  }
  for (const std::size_t block : {1, 7, 37, 38, 39, 1000})
    EXPECT_EQ(recorded(pulse, 0, 0, block).co, found.co) << block;
}

TEST(Echo, DoesNotAliasTheGridsNoiseIntoTheBand) {
  const Pulse pulse(echo_bands[1]);
  // Samples of single moments would be off by 1. A mean over a sample's time weakens a frequency F
  // that aliases to f by f / F, which is under 0.035 here.
  const Reflection found = recorded(pulse, 10 * echo_rate(pulse, false), 1, 1000);
  for (const Complex value : found.co) EXPECT_NEAR(std::abs(value), 1, 0.035);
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
