// The relativistic index against its limits, and against the optical depths of whole lines.

#include <gtest/gtest.h>

#include "solver/optics/hot_ray.hpp"
#include "solver/plasma/maxwellian.hpp"

namespace yeecho {
namespace {

TEST(HotIndex, IsColdWithoutTemperature) {
  constexpr double theta = 1e-10;  // It changes N² by a few times itself.
  for (const double y : {0.0, 0.03, 0.3, 0.6, 1.7, 5.0}) {
    constexpr double x = 0.2;
    EXPECT_NEAR(hot_index(Mode::o, x, y, theta).squared.real(), 1 - x, 1e-8) << y;
    EXPECT_NEAR(hot_index(Mode::x, x, y, theta).squared.real(), 1 - x * (1 - x) / (1 - x - y * y),
                1e-8)
        << y;
  }
}

TEST(HotIndex, HasTheWarmLimitOfTheOMode) {
  constexpr double theta = 1e-4;
  constexpr double x = 0.5;
  for (const double y : {0.0, 0.05, 0.3, 0.7, 2.0}) {
    const double warm = (1 - x * (1 - 2.5 * theta)) / (1 + x * theta / (1 - y * y));
    // The next order is some theta². A weak field adds 1% of the term of the Larmor radius.
    EXPECT_NEAR(hot_index(Mode::o, x, y, theta).squared.real(), warm, 3e-7) << y;
  }
}

/// The mean by the midpoint rule, in the root of the energy.
double summed_mean(double theta, double s, int power) {
  double sum = 0;
  double norm = 0;
  for (int k = 0; k < 40'000; ++k) {
    const double root = (k + 0.5) * 2e-4;
    const double gamma = 1 + theta * root * root;
    const double weight = root * std::pow(gamma * gamma - 1, 1.5) * std::exp(-root * root);
    sum += weight * std::pow(gamma * gamma - 1, power) / (gamma - s);
    norm += weight;
  }
  return sum / norm;
}

TEST(HotIndex, TheMeansEqualPlainSums) {
  for (const double theta : {1e-3, 0.01, 0.05}) {
    for (const double s : {-2.0, 0.0, 0.49, 0.51, 0.8, 0.97, 1.0}) {
      const auto means = Maxwellian(theta).resonant_means(s);
      // At 25 keV and s = 0.49, four Gauss points leave 3e-6. The powers are smaller by theta each.
      for (int power = 0; power < std::ssize(means); ++power)
        EXPECT_NEAR(means.at(power).real(), summed_mean(theta, s, power),
                    1e-5 * summed_mean(theta, s, 0))
            << theta << " " << s << " " << power;
    }
  }
}

TEST(HotIndex, VanishesWhereTheFluidHasItsCutoff) {
  constexpr double temperature = 2e4;
  for (const auto& [cutoff, y, sign] : {std::tuple(Cutoff::o, 1.6, 0),
                                        {Cutoff::right, 0.6, 1},
                                        {Cutoff::right, 0.95, 1},
                                        {Cutoff::left, 4.5, -1}}) {
    const Electrons electrons{.cutoff = cutoff};
    const double mass = electrons.mass_at_cutoff(temperature, y);
    const double x = mass - sign * y;
    const Mode mode = cutoff == Cutoff::o ? Mode::o : Mode::x;
    EXPECT_NEAR(std::abs(hot_index(mode, x, y, temperature / rest_energy_ev).squared), 0, 1e-12);
    // From the plasma alone, the mass is found to 1e-6.
    EXPECT_NEAR(electrons.mass(temperature, {x, {0, 0, y}}), mass, 1e-6);
  }
}

TEST(HotIndex, WholeLinesHaveBornaticisOpticalDepths) {
  constexpr double frequency = 1e11;
  constexpr double scale = 2;  // Of the field, in metres.
  const double k = 2 * pi * frequency / speed_of_light;
  const double resonant = 2 * pi * frequency * electron_mass / elementary_charge;
  for (const auto& [mode, harmonic, x, factor] :
       {std::tuple(Mode::o, 1, 0.4, pi / 2 * 0.4 * std::sqrt(0.6)),
        {Mode::x, 2, 1e-4, 2 * pi * 1e-4}}) {
    for (const double theta : {1e-6, 2e-4}) {
      Plasma plasma;
      plasma.density = x * cutoff_density(frequency);
      plasma.temperature = theta * rest_energy_ev;
      plasma.magnetic_field[2] = Table(
          "field", {0, 0.1},
          {resonant / harmonic * (1 - 0.04 / scale), resonant / harmonic * (1 + 0.06 / scale)});
      const HotLine line(sample(plasma, evenly_spaced(0, 0.1, 1001)), mode, true);
      // The amplitude falls by the optical depth, there and back. The closed forms leave out terms
      // of about ten times theta and X.
      const double depth = factor * k * scale * theta;
      EXPECT_NEAR(trace_hot(line, frequency).value.imag(), depth, 5e-3 * depth) << harmonic;
    }
  }
}

}  // namespace
}  // namespace yeecho
