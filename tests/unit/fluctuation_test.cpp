#include <cmath>

#include "solver/core/constants.hpp"
#include "solver/core/fft.hpp"
#include "solver/plasma/density_sampler.hpp"
#include "solver/plasma/replay_field.hpp"
#include "solver/plasma/turbulence_field.hpp"
#include "tests/unit/input_errors.hpp"

namespace yeecho {
namespace {

constexpr double line_length = 0.01;

Turbulence eddies(std::uint64_t seed = 1) {
  Turbulence turbulence;
  turbulence.rms = 0.02;
  turbulence.correlation_length = line_length;
  turbulence.seed = seed;
  return turbulence;
}

double mean_product(const std::vector<double>& a, const std::vector<double>& b,
                    std::size_t lag = 0) {
  double sum = 0;
  for (std::size_t i = 0; i + lag < a.size(); ++i) sum += a[i] * b[i + lag];
  return sum / static_cast<double>(a.size() - lag);
}

/// 40000 correlation lengths, with two points in each.
std::vector<double> long_line() { return evenly_spaced(-200, 200, 80001); }

// Over a length X a mean product scatters by at most sqrt(2 sqrt(pi/2) L / X) = 0.008: four of
// those.
constexpr double scatter = 0.032;

TEST(Turbulence, IsGaussianWithTheCorrelationLengthAskedFor) {
  std::vector<double> field = TurbulenceField(eddies()).at(long_line(), 0);
  for (const std::size_t lag : {0, 1, 2, 3, 4, 104, 1000}) {
    EXPECT_NEAR(mean_product(field, field, lag), std::exp(-0.25 * double(lag * lag)), scatter);
  }
  EXPECT_NEAR(mean_product(field, TurbulenceField(eddies(2)).at(long_line(), 0)), 0, scatter);
  for (double& value : field) value *= value;
  EXPECT_NEAR(mean_product(field, field), 3, 7 * scatter);  // Its variance is 96, against 2.
}

TEST(Turbulence, DecorrelatesInTheTimeAskedFor) {
  Turbulence turbulence = eddies();
  turbulence.correlation_time = 2e-6;
  TurbulenceField field(turbulence);
  const std::vector<double> first = field.at(long_line(), 0.3e-6);
  for (const double later : {0.0, 0.5, 1.0, 2.5}) {
    EXPECT_NEAR(mean_product(first, field.at(long_line(), 0.3e-6 + later * 2e-6)),
                std::exp(-later * later), scatter);
  }
  EXPECT_EQ(field.at(long_line(), 0.3e-6), first);
}

TEST(Turbulence, IsSmoothWhereATimeSliceComesAndGoes) {
  Turbulence turbulence = eddies();
  turbulence.correlation_time = 1e-8;
  TurbulenceField field(turbulence);
  const std::vector<double> x = evenly_spaced(0, 1, 101);
  const auto before = field.at(x, 5e-9 - 1e-13);
  const auto now = field.at(x, 5e-9);
  const auto after = field.at(x, 5e-9 + 1e-13);
  // The second derivative's rms is sqrt(12) / tau²; allow five of those.
  for (std::size_t i = 0; i < x.size(); ++i) {
    EXPECT_NEAR(before[i] - 2 * now[i] + after[i], 0, 5 * std::sqrt(12) * 1e-10);
  }
}

TEST(Turbulence, FlowsAlongXAndIsTheSameOnAnyGrid) {
  Turbulence turbulence = eddies();
  turbulence.velocity = 3e3;
  const auto coarse = TurbulenceField(turbulence).at(evenly_spaced(0, 1, 101), 0);
  const auto fine = TurbulenceField(turbulence).at(evenly_spaced(-0.7, 1.3, 2001), 1e-4);
  for (std::size_t i = 0; i < coarse.size(); ++i) {
    EXPECT_NEAR(fine[1000 + 10 * i], coarse[i], 1e-11);  // The rounding of x, times the slope.
  }
}

TEST(Turbulence, DoesNotDependOnWhatItsCopiesHaveSampled) {
  const std::vector<double> x = evenly_spaced(0, 1, 101);
  const auto values = [&](const Turbulence& turbulence) {
    return TurbulenceField(turbulence).at(x, 0);
  };
  Turbulence used = eddies();
  const std::vector<double> first = values(used);
  EXPECT_EQ(values(used), first);

  Turbulence fresh = eddies(2);
  used.seed = 2;
  EXPECT_EQ(values(used), values(fresh));
  fresh = eddies(2);
  used.power_law = fresh.power_law = PowerLaw{3, 5 / line_length};
  EXPECT_EQ(values(used), values(fresh));
}

TEST(Turbulence, HasThePowerLawAskedFor) {
  constexpr std::size_t size = 8192;
  constexpr double dx = line_length / 20;
  for (const double index : {5.0 / 3, 4.0}) {
    std::vector<double> power(size);
    double variance = 0;
    for (std::uint64_t seed = 0; seed < 50; ++seed) {
      Turbulence turbulence = eddies(seed);
      turbulence.power_law = {index, 30 / line_length};
      const auto field = TurbulenceField(turbulence).at(evenly_spaced(0, dx * (size - 1), size), 0);
      variance += mean_product(field, field) / 50;
      std::vector<Complex> tapered(size);
      for (std::size_t i = 0; i < size; ++i) {
        tapered[i] = field[i] * std::pow(std::sin(pi * double(i) / size), 2);
      }
      const std::vector<Complex> spectrum = fft(tapered, Exponent::plus);
      for (std::size_t i = 0; i < size; ++i) power[i] += std::norm(spectrum[i]);
    }
    // The mean of power × (kL)^index between two values of kL.
    const auto level = [&](double from, double to) {
      double sum = 0;
      double count = 0;
      for (std::size_t i = 0; i < size / 2; ++i) {
        const double k = 2 * pi * double(i) / (size * dx) * line_length;
        if (k < from || k > to) continue;
        sum += power[i] * std::pow(std::max(k, 1.0), index);
        ++count;
      }
      return sum / count;
    };
    // Four standard deviations: the narrowest band has about 50 × 45 / 2 independent values.
    EXPECT_NEAR(level(0, 0.7) / level(14, 28), 1, 0.12);
    EXPECT_NEAR(level(2, 4) / level(14, 28), 1, 0.12);
    EXPECT_LT(level(33, 45) / level(14, 28),
              1e-4);  // The B-splines' images have 4e-6 of the power.
    EXPECT_NEAR(variance, 1,
                2 * scatter);  // Half the line_length, and a correlation twice as long.
  }
}

TEST(DensitySampler, ScalesTurbulenceByItsRmsAndMovesItWithThePlasma) {
  Plasma plasma;
  plasma.density = Formula("n", "1e19 * (2 + x)", {}, Variables::place);
  plasma.displacement = Formula("d", "1e5 * t", {}, Variables::t);
  plasma.fluctuations = {
      eddies(),
      FormulaFluctuation{Formula("a", "1e17", {}, Variables::place_and_t), Scale::absolute}};
  DensitySampler sampler(plasma, evenly_spaced(0, 1, 11));
  sampler.at(0);
  const std::vector<double> density = sampler.at(1e-6);
  const std::vector<double> x = evenly_spaced(-0.1, 0.9, 11);
  const std::vector<double> unit = TurbulenceField(eddies()).at(x, 0);
  for (std::size_t i = 0; i < x.size(); ++i) {
    EXPECT_NEAR(density[i] / 1e19, (2 + x[i]) * (1 + 0.02 * unit[i]) + 0.01, 1e-12);  // Rounding.
  }
}

TEST(DensitySampler, StopsAtZeroAndNamesWhatIsNotFinite) {
  Plasma plasma;
  plasma.density = 1e19;
  plasma.fluctuations = {
      FormulaFluctuation{Formula("r", "-2 * sqrt(x - t)", {}, Variables::place_and_t)}};
  DensitySampler sampler(plasma, {0.0625, 1});
  EXPECT_EQ(sampler.at(0), (std::vector<double>{5e18, 0}));
  EXPECT_TRUE(says(error_of<RunError>([&] { sampler.at(0.5); }),
                   {"plasma.fluctuations.0.relative", "t = 0.5 s", "x = 0.0625 m"}));
  Turbulence dust = eddies();
  dust.correlation_length = 1e-12;
  plasma.fluctuations = {dust};
  EXPECT_TRUE(says(error_of([&] { sample(plasma, {0, 1}); }), {"plasma.fluctuations.0", "limit"}));
}

double wave(double x, double t) { return std::sin(7 * x - 5 * t); }

ReplayField replay_on_uneven_axes(std::size_t points) {
  auto frames = std::make_shared<Frames>();
  for (const double s : evenly_spaced(0, 1, points)) frames->x.push_back(s * (1 + s) / 2);
  frames->time = frames->x;
  for (const double t : frames->time) {
    for (const double x : frames->x) frames->values.push_back(wave(x, t));
  }
  return ReplayField(frames);
}

TEST(Replay, IsFourthOrderOnUnevenAxes) {
  const auto error = [](std::size_t points) {
    const ReplayField field = replay_on_uneven_axes(points);
    const std::vector<double> x = evenly_spaced(0.1, 0.9, 211);
    double squares = 0;
    for (const double t : x) {
      const std::vector<double> values = field.at(x, t);
      for (std::size_t i = 0; i < x.size(); ++i) squares += std::pow(values[i] - wave(x[i], t), 2);
    }
    return std::sqrt(squares);
  };
  // Halving the spacing divides an h^4 error by 16. The slopes add an h^5 term, which only raises
  // it.
  EXPECT_GT(error(101) / error(201), 15);
  EXPECT_LT(error(101) / error(201), 20);
}

TEST(Replay, IsZeroOutsideItsRangeAndHoldsItsEndFrames) {
  const ReplayField field = replay_on_uneven_axes(3);
  const std::vector<double> x{-0.01, 0, 1, 1.01};
  EXPECT_EQ(field.at(x, 9), (std::vector<double>{0, wave(0, 1), wave(1, 1), 0}));
  EXPECT_EQ(field.at(x, -9), (std::vector<double>{0, wave(0, 0), wave(1, 0), 0}));
}

}  // namespace
}  // namespace yeecho
