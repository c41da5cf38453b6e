// The plasma in x and y: formulas, maps, flux surfaces, and turbulence along them.

#include <cmath>
#include <numeric>

#include "solver/core/constants.hpp"
#include "solver/plasma/density_sampler.hpp"
#include "solver/plasma/eddy_field.hpp"
#include "solver/plasma/flux_coordinates.hpp"
#include "tests/unit/input_errors.hpp"

namespace yeecho {
namespace {

constexpr double radial_length = 0.01;
constexpr double poloidal_length = 0.025;

Turbulence flowing(double near_flow, double far_flow) {
  Turbulence turbulence;
  turbulence.rms = 0.1;
  turbulence.correlation_length = radial_length;
  turbulence.poloidal = {poloidal_length, Table("", {0, 1}, {near_flow, far_flow})};
  return turbulence;
}

/// On 100 by 100 points that lie a correlation length apart, moved by so many such lengths.
std::vector<double> on_lattice(const Turbulence& turbulence, double across, double along,
                               double time) {
  std::vector<double> r, s;
  for (int i = 0; i < 100; ++i) {
    for (int j = 0; j < 100; ++j) {
      r.push_back((i + across) * radial_length);
      s.push_back((j + along) * poloidal_length);
    }
  }
  return EddyField(turbulence).at(r, s, time);
}

double covariance(const std::vector<double>& a, const std::vector<double>& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0) / static_cast<double>(a.size());
}

/// Three times the scatter of a covariance over those points, whose neighbours are still alike.
constexpr double lattice_scatter = 0.055;

TEST(Eddies, HaveTheirCorrelationsInSpaceAndTime) {
  Turbulence turbulence = flowing(0, 0);
  turbulence.correlation_time = 1e-5;
  const std::vector<double> here = on_lattice(turbulence, 0, 0, 0);
  EXPECT_NEAR(covariance(here, here), 1, lattice_scatter);
  EXPECT_NEAR(covariance(here, on_lattice(turbulence, 0.6, 0, 0)), std::exp(-0.36),
              lattice_scatter);
  EXPECT_NEAR(covariance(here, on_lattice(turbulence, 0, -1.2, 0)), std::exp(-1.44),
              lattice_scatter);
  EXPECT_NEAR(covariance(here, on_lattice(turbulence, 0, 0, 0.8e-5)), std::exp(-0.64),
              lattice_scatter);
}

TEST(Eddies, MoveWithTheFlow) {
  const Turbulence turbulence = flowing(3000, 3000);
  const std::vector<double> before = on_lattice(turbulence, 0, 0, 0);
  const std::vector<double> after =
      on_lattice(turbulence, 0, 3000 * 1.37e-5 / poloidal_length, 1.37e-5);
  // The splines' images carry under 2e-3.
  for (std::size_t i = 0; i < before.size(); ++i) ASSERT_NEAR(after[i], before[i], 2e-3);
}

TEST(Eddies, KeepTheirLengthsInAShearedFlow) {
  const Turbulence turbulence = flowing(-5000, 5000);
  const std::vector<double> late = on_lattice(turbulence, 0, 0, 1);
  EXPECT_NEAR(covariance(late, late), 1, lattice_scatter);
  EXPECT_NEAR(covariance(late, on_lattice(turbulence, 0.6, 0, 1)), std::exp(-0.36),
              lattice_scatter);
}

TEST(Eddies, LeanByTheirTiltAndCarryAWaveWithTheFlow) {
  Turbulence turbulence = flowing(3000, 3000);
  turbulence.poloidal->wavenumber = pi / poloidal_length;
  turbulence.poloidal->slope = 2;
  const std::vector<double> here = on_lattice(turbulence, 0, 0, 0);
  const double lean = 2 * radial_length / poloidal_length;
  EXPECT_NEAR(covariance(here, here), 1, lattice_scatter);
  EXPECT_NEAR(covariance(here, on_lattice(turbulence, 0.6, 0.6 * lean, 0)), std::exp(-0.36),
              lattice_scatter);
  EXPECT_NEAR(covariance(here, on_lattice(turbulence, 0, 1, 0)), -std::exp(-1), lattice_scatter);
  const std::vector<double> after =
      on_lattice(turbulence, 0, 3000 * 1.37e-5 / poloidal_length, 1.37e-5);
  for (std::size_t i = 0; i < here.size(); ++i) ASSERT_NEAR(after[i], here[i], 2e-3);
}

TEST(Eddies, OfManySizesAddUpToAPowerLaw) {
  Turbulence turbulence = flowing(0, 0);
  for (const double index : {1.0, 5.0 / 3, 3.0, 4.0, 6.0}) {
    turbulence.power_law = {index, 100 / radial_length};
    const auto over_law = [&](double k) {
      double power = 0;
      for (const auto& [size, variance] : eddy_sizes(turbulence))
        power += variance * size * std::exp(-k * k * size * size / 4);
      return power * std::pow(1 + k * k, index / 2);
    };
    // The trapezoidal rule's ripple, and what the smallest eddies lack at a third of k_max.
    for (int step = 0; step < 26; ++step) {
      const double k = 0.3 * std::pow(1.2, step);
      EXPECT_NEAR(over_law(k) / over_law(0), 1, 0.06) << index << " " << k;
    }
  }
}

TEST(Eddies, OfAPowerLawHaveItsCorrelationAtAllTimes) {
  Turbulence turbulence = flowing(-5000, 5000);
  turbulence.power_law = {2, 4 / radial_length};
  for (const double time : {0.0, 1.0}) {
    const std::vector<double> here = on_lattice(turbulence, 0, 0, time);
    double expected = 0;
    for (const auto& [size, variance] : eddy_sizes(turbulence))
      expected += variance * std::exp(-1 / (size * size));
    // The large eddies leave half as many points independent.
    EXPECT_NEAR(covariance(here, here), 1, 1.5 * lattice_scatter);
    EXPECT_NEAR(covariance(here, on_lattice(turbulence, 0.6, 0.8, time)), expected,
                1.5 * lattice_scatter);
  }
}

TEST(PlaneProfile, AMapGivesOnePointAsItGivesMany) {
  const std::vector<double> axis = evenly_spaced(1, 0, 12);
  std::vector rows(axis.size(), axis);
  for (std::size_t i = 0; i < axis.size(); ++i) {
    for (double& value : rows[i]) value = std::sin(7 * axis[i] + 3 * value);
  }
  const Map map("key", axis, axis, rows);
  for (const double x : evenly_spaced(-0.1, 1.1, 50))
    EXPECT_EQ(map.sample(std::vector{x}, std::vector{0.3})[0], map.line(0.3).at(x));
}

TEST(FluxSurfaces, OfARoundPlasmaAreCirclesAndTheirArcs) {
  const Profile psi_n = Formula("", "(x - 0.7)^2 + y^2", {}, Variables::place);
  const std::vector x{0.1, 0.25, 0.3}, y{0.0, 0.15, -0.2};
  const FluxCoordinates found = flux_coordinates(psi_n, 0.4, x, y);
  for (std::size_t i = 0; i < x.size(); ++i) {
    const double radius = std::hypot(x[i] - 0.7, y[i]);
    // The error is of second order: the square of the lattice's 1.6 mm over the radius.
    EXPECT_NEAR(found.radial[i], 0.7 - radius, 6e-6);
    EXPECT_NEAR(found.poloidal[i], radius * std::asin(y[i] / radius), 6e-6);
  }
}

TEST(FluxSurfaces, CarryATurbulenceWithoutAPoloidalLength) {
  Plasma plasma;
  plasma.density = 1.0;
  plasma.fluctuations = {flowing(0, 0)};
  std::get<Turbulence>(plasma.fluctuations[0]).poloidal.reset();
  const double on_line = DensitySampler(plasma, {0.2}).at(0)[0];
  plasma.psi_n = Formula("", "x + 0.5 * y", {}, Variables::place);
  const std::vector<double> values =
      DensitySampler(plasma, {0.15, 0.2, 0.25}, {0.1, 0, -0.1}).at(0);
  EXPECT_NE(on_line, 1);
  EXPECT_EQ(values[1], on_line);
  EXPECT_NEAR(values[0], on_line, 1e-9);  // Straight surfaces leave only rounding.
  EXPECT_NEAR(values[2], on_line, 1e-9);
}

TEST(PlaneProfile, AParameterHidesYAndPsiN) {
  const std::vector x{1.0}, y{10.0};
  EXPECT_EQ(Formula("", "x + y", {}, Variables::place).sample(x, 0, y)[0], 11);
  EXPECT_EQ(
      Formula("", "x + y + psi_n", {{"y", 2}, {"psi_n", 4}}, Variables::place).sample(x, 0, y)[0],
      7);
}

TEST(PlaneProfile, AMapHoldsItsEdgesAndNamesABadAxis) {
  const Map map("key", {1, 0}, {0, 2}, {{10, 30}, {0, 20}});
  EXPECT_EQ(map.sample(std::vector{0.5, -1.0, 5.0}, std::vector{1.0, 9.0, -3.0}),
            (std::vector<double>{15, 20, 10}));
  EXPECT_TRUE(says(error_of([] { Map("key", {0, 1}, {2, 2}, {{0, 0}, {0, 0}}); }),
                   {"key", "repeats y = 2"}));
}

}  // namespace
}  // namespace yeecho
