// Geometrical optics of a tilted wave, against closed forms and the dielectric tensor.

#include <cmath>
#include <random>

#include "solver/optics/booker.hpp"
#include "solver/optics/fluctuation_rates.hpp"
#include "tests/support/runs.hpp"
#include "tests/support/wave_numbers.hpp"

namespace yeecho::tests {
namespace {

using Triple = std::array<double, 3>;

constexpr double launched_hz = 50e9;
constexpr double gradient = 2e20;
constexpr double degree = pi / 180;

Experiment tilted_ramp(const std::vector<std::string>& overrides) {
  return ConfigFile(R"({"solver": "frequency", "grid": {"length_m": 0.2},
    "plasma": {"density_m3": "2e20 * x"}, "duration_s": 1e-6,
    "source": {"type": "cw", "frequency_hz": 50e9}})",
                    "test", ".", overrides)
      .single()
      .experiment;
}

Ray ray_of(const std::vector<std::string>& overrides) {
  return fine_preview(tilted_ramp(overrides)).rays.front();
}

double depth_at(double f) { return cutoff_density(f) / gradient; }  // Of X = 1.

/// det(N N - N² + eps), with eps = 1 - X (1 - Y Y + i Y ×) / (1 - Y²). It is real.
double wave_determinant(double x, const Triple& y, const Triple& n) {
  const double y2 = y[0] * y[0] + y[1] * y[1] + y[2] * y[2];
  const double n2 = n[0] * n[0] + n[1] * n[1] + n[2] * n[2];
  const std::array<Triple, 3> cross{{{0, -y[2], y[1]}, {y[2], 0, -y[0]}, {-y[1], y[0], 0}}};
  const auto m = [&](int row, int column) {
    const double unit = row == column ? 1 : 0;
    return n[row] * n[column] + unit * (1 - n2) -
           x / (1 - y2) * Complex(unit - y[row] * y[column], cross[row][column]);
  };
  Complex sum = 0;
  for (int k = 0; k < 3; ++k)
    sum +=
        m(0, k) * (m(1, (k + 1) % 3) * m(2, (k + 2) % 3) - m(1, (k + 2) % 3) * m(2, (k + 1) % 3));
  return sum.real();
}

/// The real roots q from -3 to 3 of one mode, by a scan and bisection. A root belongs to the mode
/// whose Appleton-Hartree index it has.
std::vector<double> roots_of(Mode mode, double x, const Triple& y, Direction t) {
  const auto positive = [&](double q) { return wave_determinant(x, y, {q, t.ny, t.nz}) > 0; };
  constexpr int intervals = 3000;
  std::vector<double> roots;
  for (int k = 0; k < intervals; ++k) {
    double low = 6.0 * k / intervals - 3;
    double high = 6.0 * (k + 1) / intervals - 3;
    const bool at_low = positive(low);
    if (at_low == positive(high)) continue;
    for (int halving = 0; halving < 45; ++halving)
      (positive((low + high) / 2) == at_low ? low : high) = (low + high) / 2;
    const double n2 = low * low + t.ny * t.ny + t.nz * t.nz;
    const double along = std::pow(y[0] * low + y[1] * t.ny + y[2] * t.nz, 2) / n2;
    const double across = y[0] * y[0] + y[1] * y[1] + y[2] * y[2] - along;
    if (std::abs(refractive_index_squared(mode, x, along, across) - n2) < 1e-7)
      roots.push_back(low);
  }
  return roots;
}

/// The phase and the turning point on the ramp, from a mode's (q_in - q_out) / 2 as a function of
/// X and the frequency, which is 0 past the turning point. With X = X_turn (1 - s²) the integrand
/// is smooth, and the midpoint rule has an error that Richardson's step removes.
template <class HalfGap>
Ray integrate(const HalfGap& half_gap, double f, double x_turn) {
  const auto sum = [&](int count) {
    double total = 0;
    for (int k = 0; k < count; ++k) {
      const double s = (k + 0.5) / count;
      total += half_gap(x_turn * (1 - s * s), f) * 2 * s / count;
    }
    return total;
  };
  const double position = x_turn * depth_at(f);
  return {.position = position,
          .phase = 2 * wavenumber(f) * position * (4 * sum(40) - sum(20)) / 3 - pi / 2};
}

TEST(TiltedRays, ALinearRampHasItsClosedForm) {
  // q² is linear and is integrated exactly, so only rounding is left. The delay has the 1e-7 of
  // its finite difference, and half a step's error in the step that holds the turning point.
  const double cosine = std::cos(20 * degree) * std::cos(35 * degree);
  const Ray ray = ray_of({"source.elevation_deg=20", "source.azimuth_deg=-35"});
  const double path = depth_at(launched_hz) * std::pow(cosine, 3);
  EXPECT_EQ(ray.end, RayEnd::cutoff);
  EXPECT_NEAR(ray.position, depth_at(launched_hz) * cosine * cosine, 1e-12);
  EXPECT_NEAR(ray.phase, 4 * wavenumber(launched_hz) * path / 3 - pi / 2, 1e-8);
  EXPECT_NEAR(ray.delay * speed_of_light / (4 * path), 1, 1e-6);
}

TEST(TiltedRays, AWallInVacuumIsNearerByTheCosine) {
  const Ray ray = ray_of({"source.elevation_deg=60", "plasma.density_m3=0", "grid.far_end=wall"});
  EXPECT_NEAR(ray.phase, wavenumber(launched_hz) * 0.2 + pi, 1e-8);  // Rounding of the sum.
  EXPECT_NEAR(ray.delay * speed_of_light, 0.2, 1e-9);
}

TEST(TiltedRays, AcrossTheFieldEachModeKeepsItsIndex) {
  const std::vector<std::string> tilted{"source.elevation_deg=25", "plasma.magnetic_field_T.z=0.9"};
  const Ray o_ray = ray_of(tilted);
  const Ray without_field = ray_of({tilted[0]});
  EXPECT_NEAR(o_ray.phase, without_field.phase, 1e-8);
  EXPECT_NEAR(o_ray.delay / without_field.delay, 1, 1e-8);

  // N² = sin² is a quadratic in X.
  const double c2 = std::pow(std::cos(25 * degree), 2);
  const auto x_mode = [&](double f) {
    const double y2 = std::pow(y_of(0.9, f), 2);
    const auto q = [&](double x, double) { return std::sqrt(c2 - x * (1 - x) / (1 - x - y2)); };
    return integrate(q, f, (1 + c2) / 2 - std::sqrt(std::pow(1 - c2, 2) / 4 + c2 * y2));
  };
  const Ray ray = ray_of({tilted[0], tilted[1], "source.polarization=X"});
  EXPECT_NEAR(ray.position, x_mode(launched_hz).position, 1e-9);  // (1 µm)² over the ramp's length.
  EXPECT_NEAR(ray.phase, x_mode(launched_hz).phase, 1e-4);        // The 40 points of the integral.
  EXPECT_NEAR(ray.delay,
              (x_mode(launched_hz + 1e6).phase - x_mode(launched_hz - 1e6).phase) / (4e6 * pi),
              1e-14);
}

TEST(TiltedRays, AlongTheFieldTheOModeTurnsEarlyBeyondTheBestAngle) {
  // Up to Nz² = Y / (1 + Y) it turns at X = 1, and beyond at X = (1 + Y) (1 - Nz²).
  const double y = y_of(0.9, launched_hz);
  for (const double angle : {10, 30, 40, 60}) {
    const Ray ray =
        ray_of({"source.azimuth_deg=" + std::to_string(angle), "plasma.magnetic_field_T.z=0.9"});
    const double x = std::min(1.0, (1 + y) * std::pow(std::cos(angle * degree), 2));
    EXPECT_NEAR(ray.position, x * depth_at(launched_hz), 1e-8) << angle;  // A hundredth of a step.
  }
}

TEST(TiltedRays, TheQuarticHasTheRootsOfTheDielectricTensor) {
  std::mt19937_64 engine(1);
  const auto uniform = [&](double most) {
    return most * (static_cast<double>(engine() >> 11) * 0x1p-52 - 1);
  };
  int compared = 0;
  for (int trial = 0; trial < 600; ++trial) {
    const Triple y{uniform(0.7), uniform(0.7), uniform(0.7)};
    const Direction t{uniform(0.6), uniform(0.6)};
    const double x = 0.8 + uniform(0.78);
    for (const Mode mode : {Mode::o, Mode::x}) {
      const std::vector<double> roots = roots_of(mode, x, y, t);
      // The O mode's roots beyond X = 1 are the whistler's, which no launched wave reaches.
      if (roots.size() != 2 || (mode == Mode::o && x > 1)) continue;
      ++compared;
      const double found = TiltedMode(mode, t).index_squared(
          {x, y[0] * y[0] + y[1] * y[1] + y[2] * y[2], y[0], t.ny * y[1] + t.nz * y[2]});
      // The determinant's rounding, over its slope where two roots are near.
      EXPECT_NEAR(found, std::pow(roots[1] - roots[0], 2) / 4, 1e-9) << trial << name_of(mode);
    }
  }
  EXPECT_GT(compared, 400);
}

TEST(TiltedRays, AGeneralFieldMatchesRootsFoundNumerically) {
  const Direction t{std::sin(15 * degree), std::cos(15 * degree) * std::sin(20 * degree)};
  for (const Mode mode : {Mode::o, Mode::x}) {
    for (const double bx : {0.4, -0.4}) {
      const auto half_gap = [&](double x, double f) {
        const auto roots = roots_of(mode, x, {y_of(bx, f), y_of(-0.2, f), y_of(0.8, f)}, t);
        return roots.size() == 2 ? (roots[1] - roots[0]) / 2 : 0;
      };
      const auto exact = [&](double f) {
        // The scan loses two roots that are near, so the turning point is extrapolated from there.
        double x = 0.1;
        for (int halvings = 0; halvings <= 10; ++halvings) {
          const double step = std::ldexp(0.02, -halvings);
          while (half_gap(x + step, f) > 0.005) x += step;
        }
        const double here = std::pow(half_gap(x, f), 2);
        return integrate(half_gap, f,
                         x + 1e-5 * here / (std::pow(half_gap(x - 1e-5, f), 2) - here));
      };
      const Ray ray = ray_of({"source.elevation_deg=15", "source.azimuth_deg=20",
                              R"(plasma.magnetic_field_T={"y": -0.2, "z": 0.8})",
                              "plasma.magnetic_field_T.x=" + std::to_string(bx),
                              std::string("source.polarization=") + name_of(mode)});
      // The extrapolation is good to (2e-5)² of the depth times a curvature, and the 40 points of
      // the integral to a milliradian, which changes little with frequency.
      EXPECT_NEAR(ray.position, exact(launched_hz).position, 1e-8) << name_of(mode) << bx;
      EXPECT_NEAR(ray.phase, exact(launched_hz).phase, milliradian) << name_of(mode) << bx;
      EXPECT_NEAR(ray.delay,
                  (exact(launched_hz + 1e7).phase - exact(launched_hz - 1e7).phase) / (4e7 * pi),
                  1e-13);
    }
  }
}

TEST(TiltedRays, ASmallTiltChangesLittle) {
  // The phase of 200 rad changes with the tilt's square, and by a b, which is of first order but
  // has opposite signs in and out. The field starts from zero, and so does the density.
  for (const char* mode : {"source.polarization=O", "source.polarization=X"}) {
    const std::string field = R"(plasma.magnetic_field_T={"x": "2*x", "y": "x", "z": "9*x"})";
    const Ray straight = ray_of({field, mode});
    const Ray tilted = ray_of({field, mode, "source.azimuth_deg=1e-4"});
    EXPECT_NEAR(tilted.phase, straight.phase, 1e-7);
    EXPECT_NEAR(tilted.delay / straight.delay, 1, 1e-6);  // The finite difference of both.
  }
}

TEST(TiltedRays, TheLongestDelayIsOfEitherMode) {
  const std::vector<std::string> tilted{"source.azimuth_deg=20", "plasma.magnetic_field_T.z=0.9"};
  EXPECT_GE(
      fine_preview(tilted_ramp({tilted[0], tilted[1], "source.polarization=X"})).longest_delay,
      ray_of(tilted).delay);
}

TEST(TiltedRays, AMovingPlasmaShiftsTheEchoByTheCosine) {
  const Experiment moving =
      tilted_ramp({"source.elevation_deg=60", "plasma.density_m3=2e20*max(x-0.02,0)",
                   "plasma.displacement_m=1000*t"});
  // The foot of the ramp lies between nodes, which costs under a percent.
  EXPECT_NEAR(probe_fluctuations(moving, preview(moving, 2001), 1e-6).phase_rate /
                  (1000 * wavenumber(launched_hz)),
              1, 0.01);
}

TEST(OpticsWarnings, AnInterferometerNeedsNoCutoff) {
  const auto warnings = [](const std::string& far_end, Recorded recorded) {
    const Experiment thin = tilted_ramp({"plasma.density_m3=1e19*x", "grid.far_end=" + far_end});
    return lines_of(optics_warnings(thin, preview(thin, 1001), recorded));
  };
  EXPECT_EQ(warnings("vacuum", Recorded::echo_and_transmission), "");
  EXPECT_SAYS(warnings("vacuum", Recorded::echo), "no cutoff");
  EXPECT_SAYS(warnings("absorber", Recorded::echo_and_transmission), "no cutoff");
}

}  // namespace
}  // namespace yeecho::tests
