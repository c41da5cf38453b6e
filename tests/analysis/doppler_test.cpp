// The Doppler peak and the errors of correlations, on Gaussian noise with a known spectrum.

#include <gtest/gtest.h>

#include "solver/analysis/doppler_peak.hpp"
#include "solver/analysis/statistics.hpp"
#include "solver/core/constants.hpp"
#include "solver/core/spacing.hpp"
#include "solver/core/white_noise.hpp"

namespace yeecho {
namespace {

/// Frequencies are fractions of the sample rate.
std::vector<Complex> gaussian_line(std::uint64_t seed, std::size_t samples, double shift,
                                   double width, double power) {
  constexpr std::size_t size = 4096;
  const std::vector<double> noise = white_noise(NoiseOf::digitiser, seed, 0, 0, 2 * size);
  std::vector<Complex> lines(size);
  for (std::size_t k = 0; k < size; ++k) {
    const double away = std::remainder(static_cast<double>(k) / size - shift, 1) / width;
    lines[k] =
        Complex(noise[2 * k], noise[2 * k + 1]) *
        std::sqrt(power * std::exp(-away * away / 2) / (2 * size * width * std::sqrt(2 * pi)));
  }
  std::vector<Complex> signal = fft(lines, Exponent::minus);
  signal.resize(samples);
  return signal;
}

struct Spectral {
  const char* name;
  std::size_t samples;
  double shift;
  double width;
  double mirror = 0;  ///< The power of a broadened line at 0, over that of the peak.
  double noise = 0;
};

class DopplerPeakOf : public testing::TestWithParam<Spectral> {};

TEST_P(DopplerPeakOf, HasNoBiasAndTrueErrors) {
  constexpr int records = 100;
  const auto [name, samples, shift, width, mirror, noise] = GetParam();
  double pulls = 0, squares = 0, power = 0;
  for (int seed = 0; seed < records; ++seed) {
    std::vector<Complex> signal = gaussian_line(seed, samples, shift, width, 1);
    const std::vector<Complex> broadened = gaussian_line(1000 + seed, samples, 0, 0.01, mirror);
    const std::vector<double> hiss =
        white_noise(NoiseOf::digitiser, 2000 + seed, 0, 0, 2 * samples);
    for (std::size_t k = 0; k < samples; ++k)
      signal[k] +=
          30.0 + broadened[k] + std::sqrt(noise / 2) * Complex(hiss[2 * k], hiss[2 * k + 1]);
    const DopplerPeak peak = doppler_peak(signal, 1, 0);
    const double pull = (peak.shift - shift) / peak.shift_error;
    pulls += pull / records;
    squares += pull * pull / records;
    power += peak.power / records;
  }
  // Three standard errors of a mean, and of an rms. An error may be half as large again as the
  // truth.
  EXPECT_NEAR(pulls, 0, 0.3);
  EXPECT_LT(std::sqrt(squares), 1.21);
  EXPECT_GT(std::sqrt(squares), 0.79 / 1.5);
  EXPECT_NEAR(power, 1, 0.1);
}

INSTANTIATE_TEST_SUITE_P(
    Records, DopplerPeakOf,
    testing::Values(Spectral{"clean", 500, 0.12, 0.025}, Spectral{"short", 128, -0.15, 0.03},
                    Spectral{"narrow", 500, 0.2, 0.002}, Spectral{"slow", 500, 0.015, 0.025},
                    Spectral{"still", 500, 0, 0.025}, Spectral{"noisy", 1000, -0.12, 0.025, 0, 3},
                    Spectral{"mirror", 500, 0.12, 0.025, 3},
                    Spectral{"strong_mirror", 500, -0.12, 0.025, 1000}),
    [](const auto& one) { return one.param.name; });

TEST(DopplerPeak, IsNaNForAMirrorAlone) {
  for (int seed = 0; seed < 20; ++seed)
    EXPECT_TRUE(std::isnan(doppler_peak(gaussian_line(seed, 500, 0, 0.02, 1), 1, 1).shift));
}

TEST(DopplerPeak, NeverLiesBetweenTwoPeaks) {
  for (int seed = 0; seed < 20; ++seed) {
    std::vector<Complex> signal = gaussian_line(seed, 500, 0.12, 0.012, 1);
    const std::vector<Complex> other = gaussian_line(100 + seed, 500, -0.12, 0.012, 1);
    for (std::size_t k = 0; k < signal.size(); ++k) signal[k] += other[k];
    EXPECT_FALSE(std::abs(doppler_peak(signal, 1, 0).shift) < 0.09) << seed;
  }
}

TEST(DopplerPeak, IsNaNForRounding) {
  EXPECT_TRUE(std::isnan(doppler_peak(gaussian_line(1, 500, 0.1, 0.02, 1e-15), 1, 0).shift));
}

TEST(DopplerPeak, FindsASingleLine) {
  std::vector<Complex> signal(300);
  for (std::size_t k = 0; k < signal.size(); ++k)
    signal[k] = 5.0 + std::polar(0.1, -2 * pi * 0.1234 * static_cast<double>(k));
  const DopplerPeak peak = doppler_peak(signal, 1, 25);
  EXPECT_NEAR(peak.shift, 0.1234, 0.05 / 300);  // A twentieth of the resolution.
  EXPECT_NEAR(peak.power, 0.01, 2e-4);          // The window's side lobes hold a percent.
}

TEST(Correlations, HaveErrorsAsLargeAsTheirScatter) {
  constexpr int ensembles = 100;
  constexpr std::size_t draws = 200;
  const std::vector<double> cutoffs = evenly_spaced(0, 1, 21);
  std::array<double, 2> sums{}, squares{}, stated{};
  for (int ensemble = 0; ensemble < ensembles; ++ensemble) {
    Statistics statistics(cutoffs.size(), {10}, draws);
    const std::vector<Complex> field = gaussian_line(ensemble, 4096, 0, 0.05, 1);
    for (std::size_t draw = 0; draw < draws; ++draw)
      statistics.add(std::span(field).subspan(20 * draw, cutoffs.size()), cutoffs);
    const Correlations found(statistics, cutoffs);
    for (const int k : {0, 1}) {
      const double value = k == 0 ? found.signal.values[13] : found.length.values[0];
      sums.at(k) += value / ensembles;
      squares.at(k) += value * value / ensembles;
      stated.at(k) +=
          std::pow(k == 0 ? found.signal.errors[13] : found.length.errors[0], 2) / ensembles;
    }
  }
  // Three standard errors of an rms.
  for (const int k : {0, 1})
    EXPECT_NEAR(std::sqrt(stated.at(k) / (squares.at(k) - std::pow(sums.at(k), 2))), 1, 0.21);
}

TEST(Correlations, FindTheLagOfAnotherAntenna) {
  const std::vector<Complex> signal = gaussian_line(1, 2007, 0.1, 0.02, 1);
  const Lag lag = lag_between(std::span(signal).subspan(7), std::span(signal).first(2000), 1e6);
  // The two records have slightly different means.
  EXPECT_NEAR(lag.time, 7e-6, 5e-8);
  EXPECT_NEAR(lag.correlation, 1, 1e-3);
}

}  // namespace
}  // namespace yeecho
