#include "solver/analysis/inversion.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "solver/core/constants.hpp"
#include "solver/experiment/comb.hpp"
#include "tests/support/exact.hpp"

namespace yeecho {
namespace {

using Shape = std::function<double(double)>;

/// A twentieth of the shortest wavelength here, and a fifth of what users are promised.
constexpr double tolerance = 2e-4;

PlasmaSamples plasma_of(const Shape& density, double bz = 0, double temperature = 0) {
  const std::vector<double> x = evenly_spaced(0, 0.4, 4001);
  const auto flat = [&](double value) { return std::vector<double>(x.size(), value); };
  PlasmaSamples plasma{x, x, flat(temperature), flat(0), {flat(0), flat(0), flat(bz)}};
  std::ranges::transform(x, plasma.density.begin(), density);
  plasma.electrons.model = ElectronModel::mazzucato;  // Its cutoffs have closed forms.
  plasma.weigh(plasma.electrons, plasma.density);
  return plasma;
}

/// Mazzucato's at 5 keV, over the rest mass.
const double hot_mass = std::sqrt(1 + 5 * 5e3 / rest_energy_ev);

/// Reaches 3e19 m^-3 at x = 0.35 m.
double ramp(double x) { return 1e20 * std::max(x - 0.05, 0.0); }

double ramp_position(double density) { return 0.05 + density / 1e20; }

/// The exact reflection, its phase unwrapped with its delay.
Reflection echo_of(const PlasmaSamples& plasma, double angle, const std::vector<double>& band,
                   FarEnd far_end = FarEnd::absorber) {
  Experiment experiment;
  experiment.length = plasma.x.back();
  experiment.far_end = far_end;
  experiment.plasma.electrons = plasma.electrons;
  experiment.plasma.density = Table("density", plasma.x, plasma.density, Interpolation::linear);
  experiment.plasma.temperature = Table("temperature", plasma.x, plasma.temperature);
  experiment.plasma.collision_rate = Table("collisions", plasma.x, plasma.collision_rate);
  for (std::size_t axis = 0; axis < 3; ++axis)
    experiment.plasma.magnetic_field[axis] = Table("field", plasma.x, plasma.magnetic_field[axis]);
  experiment.source = {std::make_shared<Comb>(band), angle * 180 / pi};
  const tests::Exact exact(experiment, 1e-4);
  Reflection echo{band, {}, {}, {}, {}};
  for (std::size_t k = 0; k < band.size(); ++k) {
    const Outgoing wave = exact.solution(band[k]).echo;
    const Response& response = wave.value;
    const double delay = wave.group_delay();
    const double guide = k == 0 ? 0
                                : echo.phase.back() + pi * (delay + echo.group_delay.back()) *
                                                          (band[k] - band[k - 1]);
    echo.co.push_back(response.co);
    echo.cross.push_back(response.cross);
    echo.phase.push_back(nearest_branch(std::arg(response.co), guide));
    echo.group_delay.push_back(delay);
  }
  return echo;
}

std::vector<double> o_band(std::size_t count = 101) { return evenly_spaced(25e9, 45e9, count); }

void expect_o_ramp(const Inversion& found, const std::vector<double>& band, double within) {
  for (std::size_t k = 0; k < band.size(); ++k) {
    EXPECT_NEAR(found.x[k], ramp_position(cutoff_density(band[k])), within) << band[k];
    EXPECT_NEAR(found.density[k] / cutoff_density(band[k]), 1,
                1e-6);  // Interpolation between the layers.
  }
}

/// Whatever is not flagged is right, and whatever is flagged is NaN.
void expect_no_guess(const Inversion& found, const Cutoffs& truth) {
  for (std::size_t k = 0; k < found.x.size(); ++k) {
    if (found.flag[k] == Flag::good) {
      EXPECT_NEAR(found.x[k], truth.x[k], 2e-3) << k;  // Optics blurs by this much near a peak.
    } else {
      EXPECT_TRUE(std::isnan(found.x[k]) && std::isnan(found.density[k])) << k;
    }
  }
}

TEST(Inversion, FindsAnOModeRampFromFewFrequenciesOrMany) {
  const PlasmaSamples plasma = plasma_of(ramp);
  for (const std::size_t count : {1, 11, 201, 1500}) {
    const std::vector<double> band = count == 1 ? std::vector{30e9} : o_band(count);
    expect_o_ramp(invert(echo_of(plasma, 0, band), plasma, Mode::o, FarEnd::absorber, {}), band,
                  tolerance);
  }
}

TEST(Inversion, PeelsTheRightHandCutoffOfAHotPlasma) {
  const PlasmaSamples plasma = plasma_of(ramp, 1.2, 5e3);
  const std::vector<double> band = evenly_spaced(45e9, 62e9, 101);
  const Reflection echo = echo_of(plasma, pi / 2, band);
  const Inversion found = invert(echo, plasma, Mode::x, FarEnd::absorber, {});
  const Cutoffs truth = true_cutoffs(plasma, Mode::x, band);

  for (std::size_t k = 0; k < band.size(); ++k) {
    const double y = elementary_charge * 1.2 / (hot_mass * electron_mass) / (2 * pi * band[k]);
    const double x = ramp_position(hot_mass * cutoff_density(band[k]) * (1 - y));
    EXPECT_NEAR(found.x[k], x, tolerance);
    EXPECT_NEAR(truth.x[k], x, 1e-6);  // N² is not quite linear over a cell of 0.1 mm.
  }
  // The cold mass is 2.4% lighter, which takes 5% off the cutoff density.
  const Inversion cold =
      invert(echo, plasma, Mode::x, FarEnd::absorber, {.edge = {}, .cold = true});
  const double y = elementary_charge * 1.2 / electron_mass / (2 * pi * band.back());
  EXPECT_NEAR(cold.density.back() / cutoff_density(band.back()), 1 - y, 1e-9);  // Rounding.
  EXPECT_GT(distance_to_density(plasma, cold.x.back(), cold.density.back()), 5e-3);
}

TEST(Inversion, TakesAnObliqueFieldIntoAccount) {
  PlasmaSamples plasma = plasma_of(ramp, 1.2);
  plasma.magnetic_field[0] = std::vector(plasma.x.size(), 0.15);
  for (const Mode mode : {Mode::o, Mode::x}) {
    const auto band = mode == Mode::o ? o_band() : evenly_spaced(45e9, 62e9, 101);
    const Reflection echo = echo_of(plasma, mode == Mode::o ? 0 : pi / 2, band);
    const Inversion found = invert(echo, plasma, mode, FarEnd::absorber, {});
    const Cutoffs truth = true_cutoffs(plasma, mode, band);
    // The linear wave holds a little of the other elliptical mode, which ripples the phase.
    // Users are promised a millimetre.
    for (std::size_t k = 0; k < band.size(); ++k) EXPECT_NEAR(found.x[k], truth.x[k], 1e-3);
  }
}

TEST(Inversion, FollowsTheEchoBesideAnotherPlasma) {
  const Reflection echo = echo_of(plasma_of(ramp), 0, o_band());
  const double first_cutoff = ramp_position(cutoff_density(25e9));
  for (const double slope : {0.1, 3.0}) {
    const PlasmaSamples other = plasma_of([&](double x) {
      return ramp(x) + (slope - 1) * 1e20 * std::max(x - first_cutoff - 1e-3, 0.0);
    });
    expect_o_ramp(invert(echo, other, Mode::o, FarEnd::absorber, {}), o_band(), tolerance);
  }
}

TEST(Inversion, StartsBlindFromTheEdge) {
  const Reflection echo = echo_of(plasma_of(ramp), 0, o_band());
  const PlasmaSamples empty = plasma_of([](double) { return 0.0; });
  // The ramp's foot reflects a little, which ripples the first delay by half a percent.
  expect_o_ramp(invert(echo, empty, Mode::o, FarEnd::absorber, {0.05}), o_band(), 1e-3);
  // A ramp of depth L delays as 2 L of vacuum, so half of the edge's error stays in the cutoff.
  EXPECT_NEAR(invert(echo, empty, Mode::o, FarEnd::absorber, {0.03}).x.front(),
              ramp_position(cutoff_density(25e9)) - 0.01, 1e-3);
  const Inversion too_deep = invert(echo, empty, Mode::o, FarEnd::absorber, {0.3});
  EXPECT_EQ(std::ranges::count(too_deep.flag, Flag::inconsistent), 101);
}

/// Peaks at the cutoff density of 35 GHz, in the middle of the band.
double hill(double x) { return cutoff_density(35e9) * std::exp(-std::pow((x - 0.15) / 0.05, 2)); }

TEST(Inversion, FlagsWhatPassesOverAPeak) {
  struct Scene {
    Shape density;
    FarEnd far_end;
    Flag last;
  };
  const auto valley = [](double x) { return hill(x) + 4e20 * std::max(x - 0.28, 0.0); };
  const auto thin = [](double x) { return 0.5 * ramp(x); };  // 37.6 GHz reaches the wall.
  for (const Scene& scene :
       {Scene{hill, FarEnd::absorber, Flag::no_echo}, Scene{hill, FarEnd::wall, Flag::hidden},
        Scene{thin, FarEnd::wall, Flag::no_cutoff},
        Scene{valley, FarEnd::absorber, Flag::hidden}}) {
    const PlasmaSamples plasma = plasma_of(scene.density);
    const std::vector<double> band = o_band(800);  // None lies on the peak itself.
    const Inversion found =
        invert(echo_of(plasma, 0, band, scene.far_end), plasma, Mode::o, scene.far_end, {});
    expect_no_guess(found, true_cutoffs(plasma, Mode::o, band));
    // 33 GHz. Nearer the peak, the wave tunnels into a valley behind it and rings there.
    EXPECT_EQ(found.flag[320], Flag::good);
    EXPECT_EQ(found.flag.back(), scene.last);
  }
}

TEST(Inversion, BridgesANegativeDelay) {
  const PlasmaSamples plasma = plasma_of(ramp);
  Reflection echo = echo_of(plasma, 0, o_band());
  echo.group_delay[50] = -1e-9;
  echo.phase[50] -= 30;
  const Inversion found = invert(echo, plasma, Mode::o, FarEnd::absorber, {});
  EXPECT_EQ(found.flag[50], Flag::no_echo);
  EXPECT_EQ(std::ranges::count(found.flag, Flag::good), 100);
  EXPECT_NEAR(found.x.back(), ramp_position(cutoff_density(o_band().back())), tolerance);
}

TEST(Inversion, SeesThroughCollisions) {
  PlasmaSamples plasma = plasma_of(ramp);
  plasma.collision_rate = std::vector(plasma.x.size(), 1e9);
  const Reflection echo = echo_of(plasma, 0, o_band());
  ASSERT_LT(std::abs(echo.co.back()), 0.4);
  expect_o_ramp(invert(echo, plasma, Mode::o, FarEnd::absorber, {}), o_band(), tolerance);
}

TEST(Inversion, RefusesMixedModes) {
  const PlasmaSamples weak = plasma_of(ramp, 0.5);
  const Inversion mixed =
      invert(echo_of(weak, pi / 4, o_band()), weak, Mode::o, FarEnd::absorber, {});
  EXPECT_EQ(std::ranges::count(mixed.flag, Flag::mixed_modes), 101);
}

TEST(Inversion, PeelsTheLeftHandCutoffOfAHotPlasma) {
  const PlasmaSamples plasma = plasma_of(ramp, 1.5, 5e3);
  const std::vector<double> band = evenly_spaced(15e9, 28e9, 101);
  const Reflection echo = echo_of(plasma, pi / 2, band);
  const Inversion found = invert(echo, plasma, Mode::x, FarEnd::absorber, {});
  for (std::size_t k = 0; k < band.size(); ++k) {
    const double y = elementary_charge * 1.5 / (hot_mass * electron_mass) / (2 * pi * band[k]);
    EXPECT_NEAR(found.x[k], ramp_position(hot_mass * cutoff_density(band[k]) * (1 + y)), tolerance);
  }
  const Inversion right =
      invert(echo, plasma, Mode::x, FarEnd::absorber, {.edge = {}, .cutoff = Cutoff::right});
  EXPECT_EQ(std::ranges::count(right.flag, Flag::other_cutoff), 101);
}

}  // namespace
}  // namespace yeecho
