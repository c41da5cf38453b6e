#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "solver/analysis/reduction.hpp"
#include "solver/analysis/spectrum.hpp"
#include "solver/analysis/statistics.hpp"
#include "solver/core/constants.hpp"
#include "solver/core/spacing.hpp"
#include "solver/signal/goertzel.hpp"
#include "solver/signal/linear_prediction.hpp"

namespace yeecho {
namespace {

TEST(Goertzel, SumsAGeometricSeriesAlikeOnEveryVectorPath) {
  constexpr double ratio = 0.99;
  constexpr int terms = 300;
  std::vector<double> signal(terms);
  for (int n = 0; n < terms; ++n) signal[n] = std::pow(ratio, n);
  const std::vector<double> angles = evenly_spaced(0.1, 3, 67);  // No path's lanes divide 67.
  const std::vector<Complex> sums = Goertzel(angles, VectorPath::portable)(signal);
  for (std::size_t k = 0; k < angles.size(); ++k) {
    const Complex z = std::polar(ratio, angles[k]);
    // The recurrence rounds by about terms × 1e-16 / angle², which is 3e-12 at most.
    EXPECT_LT(std::abs(sums[k] - (1.0 - std::pow(z, terms)) / (1.0 - z)), 1e-11) << k;
  }
  for (const VectorPath path : usable_vector_paths())
    EXPECT_EQ(Goertzel(angles, path)(signal), sums);
}

TEST(LinearPrediction, SumsTwoDampedWavesAlikeOnEveryVectorPath) {
  constexpr int known = 48;
  constexpr int series = 11;  // No path's lanes divide it. The first one is silent.
  std::vector<Complex> terms;
  std::vector<Tail> expected(series);
  terms.reserve(std::size_t{known} * series);
  for (int k = 0; k < series; ++k) {
    const Complex ratios[] = {std::polar(0.99, 0.1 * k), std::polar(0.95, -1.0)};
    const double size = k;
    for (int m = 0; m < known; ++m)
      terms.push_back(size * (std::pow(ratios[0], m) + std::pow(ratios[1], m)));
    for (const Complex z : ratios) {
      expected[k].sum += size * std::pow(z, known) / (1.0 - z);
      expected[k].moment += size * std::pow(z, known + 1) / ((1.0 - z) * (1.0 - z));
    }
  }
  const std::vector<Tail> portable = continue_series(terms, known, 1e-9, VectorPath::portable);
  for (const VectorPath path : usable_vector_paths()) {
    const std::vector<Tail> found = continue_series(terms, known, 1e-9, path);
    for (int k = 0; k < series; ++k) {
      // Tikhonov's term is 1e-14 of the trace. The sums gain up to 1e2, and the moments 1e4.
      EXPECT_LT(std::abs(found[k].sum - expected[k].sum), 1e-9) << k;
      EXPECT_LT(std::abs(found[k].moment - expected[k].moment), 1e-7) << k;
      EXPECT_EQ(found[k].sum, portable[k].sum);
    }
  }
}

constexpr double dispersion = 1e-19;  // s/Hz

double delay_at(double frequency) { return 2e-9 + dispersion * (frequency - 30e9); }

/// For a delay linear in frequency the echo is a chirp too, and its beat has a closed form.
Reception chirp_through_plasma(double first, double last) {
  constexpr double duration = 200e-9;
  const double rate = (last - first) / duration;
  Reception reception{evenly_spaced(0, duration, 2001), {{}}};
  Channel& channel = reception.channels.front();
  for (const double time : reception.time) {
    channel.frequency.push_back(first + rate * time);
    const double delay = delay_at(channel.frequency.back());
    channel.co.push_back(
        std::polar(1.0, pi * delay * delay / dispersion / (1 + rate * dispersion)));
    channel.cross.emplace_back();
  }
  return reception;
}

TEST(Beat, GivesTheDelayOfTheFrequencyArriving) {
  for (const auto& [first, last] : {std::pair{30e9, 60e9}, std::pair{60e9, 30e9}}) {
    const Reception reception = chirp_through_plasma(first, last);
    Reflection echo;
    Spectrogram spectrogram;
    std::tie(echo, spectrogram) = reduce_clean(reception.time, reception.channels.front(), 0.5);

    const auto phase_error = [&](std::size_t k) {
      return echo.phase[k] - pi * std::pow(echo.group_delay[k], 2) / dispersion;
    };
    for (std::size_t k = 15; k <= 185; ++k) {
      // A parabola's slope is exact. The delay of the launched frequency is 3e-11 s away or more.
      EXPECT_NEAR(echo.group_delay[k], delay_at(echo.frequency[k]), 1e-15);
      EXPECT_NEAR(phase_error(k), phase_error(100),
                  1e-6);  // Rounding of 2000 phases of 1000 rad, and interpolation.
      const auto column = spectrogram.column(k);
      const auto ridge = std::ranges::max_element(column);
      EXPECT_NEAR(spectrogram.delay.at(ridge - column.begin()), echo.group_delay[k],
                  0.6 * spectrogram.delay.step);  // The nearest bin.
      EXPECT_NEAR(*ridge, 1, 0.1);  // The delay's change within a window spreads the rest.
    }
    // The echo of the chirp's end arrives after the record.
    EXPECT_TRUE(std::isnan(last > first ? echo.group_delay.back() : echo.group_delay.front()));
    EXPECT_FALSE(std::isnan(last > first ? echo.group_delay.front() : echo.group_delay.back()));
  }
}

TEST(Spectrum, PutsAHigherFrequencyAboveZeroAndKeepsThePower) {
  for (const std::size_t samples : {101, 3001}) {
    std::vector<Complex> signal(samples);
    for (std::size_t k = 0; k < samples; ++k) {
      signal[k] = std::polar(0.5, -2 * pi * 1e8 * static_cast<double>(k) / 1e9);
    }
    const auto [frequency, power] = power_spectrum(signal, 1e9);
    const double step = frequency[1] - frequency[0];
    EXPECT_NEAR(frequency[std::ranges::max_element(power) - power.begin()], 1e8, step / 2);
    EXPECT_NEAR(std::reduce(power.begin(), power.end()) * step, 0.25,
                1e-12);  // Parseval's theorem, to rounding.
    for (const double rest : without_trend(unwrapped_phase(signal)))
      EXPECT_NEAR(rest, 0, 1e-9);  // Rounding.
  }
}

TEST(Statistics, MatchesBesselFunctionsForASinusoidalPhase) {
  // Phases a cos(theta + shift) over a whole cycle of theta, for which the sums are exact to
  // rounding.
  constexpr double a = 1.5;
  const std::vector<double> shifts{0, 0.7, pi};
  Statistics statistics(3, {0});
  for (int draw = 0; draw < 64; ++draw) {
    std::vector<double> phase;
    std::vector<Complex> signal;
    for (const double shift : shifts) {
      phase.push_back(500 + a * std::cos(2 * pi * draw / 64 + shift));
      signal.push_back(std::polar(1.0, phase.back()));
    }
    statistics.add(signal, phase);
  }
  const double coherent = std::pow(std::cyl_bessel_j(0, a), 2);
  for (std::size_t k = 0; k < shifts.size(); ++k) {
    const double product = std::cyl_bessel_j(0, 2 * a * std::sin(shifts[k] / 2));
    EXPECT_NEAR(statistics.coherent_power()[k], coherent, 1e-12);
    EXPECT_NEAR(statistics.total_power()[k], 1, 1e-12);
    EXPECT_NEAR(statistics.phase_rms()[k], a / std::sqrt(2), 1e-12);
    EXPECT_NEAR(statistics.phase_correlation()[k], std::cos(shifts[k]), 1e-12);
    EXPECT_NEAR(statistics.correlation()[k], std::abs(product - coherent) / (1 - coherent), 1e-12);
  }
}

TEST(Statistics, JoinsRecordsOnEitherSideOfTheBranchCut) {
  Statistics statistics(1, {0});
  for (const double phase : {pi - 0.1, pi + 0.1}) {
    const std::vector<Complex> record(5, std::polar(1.0, phase));
    statistics.add_record({record});
  }
  EXPECT_NEAR(statistics.phase_rms()[0], 0.1, 1e-12);  // Rounding.
}

TEST(Statistics, FindsTheLengthOfAGaussianCorrelation) {
  const std::vector<double> cutoffs = evenly_spaced(0.1, 0, 101);
  const std::vector<std::size_t> references{0, 50, 50};
  std::vector<double> correlation;
  for (const auto& [reference, length] : {std::pair{0, 0.0125}, {50, 0.0125}, {50, 1.0}}) {
    for (const double x : cutoffs) {
      correlation.push_back(std::exp(-std::pow((x - cutoffs[reference]) / length, 2)));
    }
  }
  const std::vector<double> lengths = correlation_lengths(correlation, references, cutoffs);
  // Interpolating over h = 1 mm is off by h² / (8 L).
  EXPECT_NEAR(lengths[0], 0.0125, 1.1e-5);
  EXPECT_NEAR(lengths[1], 0.0125, 1.1e-5);
  EXPECT_TRUE(std::isnan(lengths[2]));
  // Two channels that are not correlated would give their own spacing.
  const std::vector<double> apart{1, 0.1};
  EXPECT_TRUE(std::isnan(
      correlation_lengths(apart, std::span(references).first(1), std::span(cutoffs).first(2))[0]));
}

}  // namespace
}  // namespace yeecho
