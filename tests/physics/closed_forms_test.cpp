// Reflections that are known in closed form, on every backend and by the frequency-domain solver.

#include <cmath>
#include <functional>

#include "solver/core/constants.hpp"
#include "solver/fdtd/grid/grid_response.hpp"
#include "tests/support/runs.hpp"
#include "tests/support/wave_numbers.hpp"

namespace yeecho::tests {
namespace {

constexpr Complex imaginary{0, 1};

// 6 cm at 50 µm: the default spacing, on a grid short enough for plain loops.
const std::string slab = R"({"grid": {"length_m": 0.06, "cells": 1201}, "plasma": {"density_m3": 0},
  "source": {"type": "pulse", "band_hz": [45e9, 60e9]},
  "output": {"frequencies_hz": [45e9, 52e9, 60e9], "snapshots": 0}})";

Complex fresnel(Complex permittivity) {
  return (1.0 - std::sqrt(permittivity)) / (1.0 + std::sqrt(permittivity));
}

/// ln Gamma by Stirling's series, moved out to where that is good to 1e-13.
Complex log_gamma(Complex z) {
  Complex shift = 0;
  for (; z.real() < 20; z += 1) shift += std::log(z);
  const Complex w = 1.0 / (z * z);
  return (z - 0.5) * std::log(z) - z + std::log(2 * pi) / 2 +
         (1.0 / 12 - w * (1.0 / 360 - w / 1260.0)) / z - shift;
}

class ClosedForm : public OnBackend {
 protected:
  /// The frequency-domain solver is held to 1e-5, so that it can check runs at 1e-4.
  static void expect(const std::vector<std::string>& overrides, double tolerance,
                     const std::function<Response(double)>& exact) {
    const Plan plan = plan_of(slab, overrides);
    const Reflection found = run(plan, *backend_of(GetParam())).reflection.value();
    const Exact solution(plan.experiment);
    for (std::size_t k = 0; k < found.frequency.size(); ++k) {
      const double frequency = found.frequency[k];
      EXPECT_LT(distance({found.co[k], found.cross[k]}, exact(frequency)), tolerance) << frequency;
      EXPECT_LT(distance(solution.reflection(frequency), exact(frequency)), 1e-5) << frequency;
    }
  }
};
INSTANTIATE_TEST_SUITE_P(On, ClosedForm, testing::Values(BackendKind::cpu, BackendKind::cuda),
                         backend_name);
INSTANTIATE_TEST_SUITE_P(Long, ClosedForm, testing::Values(BackendKind::reference), backend_name);

// A smooth profile leaves the 1e-4 at which the end of an echo is found. A jump is second order:
// (k dx)² / 8 is 5e-4 at 60 GHz.
constexpr double smooth = 1e-4;
constexpr double at_a_jump = 5e-4;
constexpr double absorber_limit = 1e-4;  // What docs/physics.md promises.

TEST_P(ClosedForm, AiryRamp) {
  expect({"plasma.density_m3=2e21*x"}, smooth, [](double frequency) {
    const double k = wavenumber(frequency);
    const double depth = cutoff_density(frequency) / 2e21;
    const double scale = std::cbrt(k * k / depth);
    const double z = scale * depth;  // The field is Ai(scale (x - depth)).
    const double zeta = 2 * std::pow(z, 1.5) / 3;
    const auto bessel = [&](double order, double sign) {  // J(order) + sign J(-order)
      return std::cyl_bessel_j(order, zeta) * (1 + sign * std::cos(order * pi)) -
             sign * std::cyl_neumann(order, zeta) * std::sin(order * pi);
    };
    const double field = std::sqrt(z) / 3 * bessel(1.0 / 3, 1);
    const double slope = scale * z / 3 * bessel(2.0 / 3, -1);
    return Response{(imaginary * k * field - slope) / (imaginary * k * field + slope), 0};
  });
}

TEST_P(ClosedForm, EpsteinLayer) {
  expect({"plasma.density_m3=3.3e19/cosh((x-0.03)/0.002)^2"}, smooth, [](double frequency) {
    const Complex ika = imaginary * wavenumber(frequency) * 0.002;
    const Complex s = -0.5 + std::sqrt(0.25 + ika * ika * x_of(3.3e19, frequency));
    const Complex at_centre =
        std::exp(log_gamma(ika) + log_gamma(-ika - s) + log_gamma(1.0 + s - ika) - log_gamma(-ika) -
                 log_gamma(-s) - log_gamma(1.0 + s));
    return Response{at_centre * std::exp(2.0 * imaginary * wavenumber(frequency) * 0.03), 0};
  });
}

TEST_P(ClosedForm, FresnelInOModeBelowAndAboveCutoff) {
  for (const double density : {1e19, 8e19}) {
    expect({"plasma.density_m3=" + std::to_string(density)}, at_a_jump,
           [&](double frequency) { return Response{fresnel(1 - x_of(density, frequency)), 0}; });
  }
}

TEST_P(ClosedForm, FresnelInXMode) {
  expect({"plasma.density_m3=8e18", "plasma.magnetic_field_T.z=0.6", "source.polarization=X"},
         at_a_jump, [](double frequency) {
           const double x = x_of(8e18, frequency);
           return Response{fresnel(1 - x * (1 - x) / (1 - x - std::pow(y_of(0.6, frequency), 2))),
                           0};
         });
}

TEST_P(ClosedForm, RightAndLeftWavesTurnTheRightWay) {
  // Electrons turn from y to z about a field along +x, and so does the R wave, y + i z.
  // The launched z is (R - L) / 2i, and `cross` is along -y.
  for (const double field : {0.6, -0.6}) {
    expect({"plasma.density_m3=8e18", "plasma.magnetic_field_T.x=" + std::to_string(field)},
           at_a_jump, [&](double frequency) {
             const Complex right =
                 fresnel(1 - x_of(8e18, frequency) / (1 - y_of(field, frequency)));
             const Complex left = fresnel(1 - x_of(8e18, frequency) / (1 + y_of(field, frequency)));
             return Response{(right + left) / 2.0, -(right - left) / (2.0 * imaginary)};
           });
  }
}

TEST_P(ClosedForm, Collisions) {
  expect({"plasma.density_m3=3e19", "plasma.collision_rate_per_s=5e10"}, at_a_jump,
         [](double frequency) {
           return Response{fresnel(1.0 - x_of(3e19, frequency) /
                                             (1.0 + imaginary * 5e10 / (2 * pi * frequency))),
                           0};
         });
}

TEST_P(ClosedForm, HotElectronsAreHeavier) {
  expect({"plasma.density_m3=8e19", "plasma.temperature_eV=20000", "plasma.electrons=mazzucato"},
         at_a_jump, [](double frequency) {
           return Response{
               fresnel(1 - x_of(8e19, frequency) / std::sqrt(1 + 5 * 20000 / 510998.95)), 0};
         });
}

TEST_P(ClosedForm, MetalWall) {
  expect({"grid.far_end=wall"}, smooth, [](double frequency) {
    return Response{-std::exp(2.0 * imaginary * wavenumber(frequency) * 0.06), 0};
  });
}

TEST_P(ClosedForm, AbsorberReturnsAlmostNothing) {
  expect({}, absorber_limit, [](double) { return Response{}; });
  // A plasma that fills it. Its edge is so gentle that it reflects exp(-2 pi k N 0.004), under
  // 1e-7.
  expect(
      {"grid.length_m=0.12", "grid.cells=2401", "plasma.density_m3=5e18*(1+tanh((x-0.06)/0.008))",
       "plasma.magnetic_field_T.z=0.3", "source.polarization=45"},
      absorber_limit, [](double) { return Response{}; });
}

TEST(Overdense, ReflectsAsTheorySaysWithoutShorteningTheStep) {
  // 1e23 m^-3 at the end of a ramp that is one Airy length deep at these frequencies.
  const Plan plan = plan_of(slab, {"plasma.density_m3=min(1e23, 1e19*exp((x-0.03)/0.001))"});
  EXPECT_GT(plan.problem.stencil.courant_squared, 0.99);
  const Result result = run(plan, *backend_of(BackendKind::cpu));
  for (const Complex co : result.reflection->co) EXPECT_NEAR(std::abs(co), 1, smooth);
  EXPECT_LT(error_of(plan, result), milliradian);
}

TEST(Overdense, AJumpAtTheAntennaIsAMirror) {
  // The skin depth is a third of a cell, so the mirror's place is right only to within that: a
  // phase of 2 k × 17 µm = 0.042.
  const Reflection found = run_on_cpu(slab, {"plasma.density_m3=1e23"}).reflection.value();
  for (std::size_t k = 0; k < found.co.size(); ++k) {
    EXPECT_NEAR(std::abs(found.co[k]), 1, smooth);
    EXPECT_LT(std::abs(found.co[k] - fresnel(1 - x_of(1e23, found.frequency[k]))), 0.042);
  }
}

double error_with(const std::string& plasma, int order, int cells) {
  const Plan plan = plan_of(
      slab, {"grid.length_m=0.2", "grid.order=" + std::to_string(order),
             "grid.cells=" + std::to_string(cells), "plasma=" + plasma, "source.polarization=90"});
  return error_of(plan, run(plan, *backend_of(BackendKind::cpu)));
}

TEST(Convergence, IsFourthOrSecondOrderWithAllEquations) {
  // Halving dx divides a dx^4 error by 16 and a dx^2 error by 4. The next term, (k dx)² of this one
  // times a factor of order one, moves those by under 10% on these grids.
  const std::string density = R"j({"density_m3": "4e19*(1+tanh((x-0.13)/0.02))")j";
  for (const std::string field : {"}", R"(, "magnetic_field_T": {"z": 1.2}})",
                                  R"(, "magnetic_field_T": {"x": 0.2, "y": 0.1, "z": 1.2}})"}) {
    EXPECT_NEAR(error_with(density + field, 4, 601) / error_with(density + field, 4, 1201), 16, 1.6)
        << field;
    EXPECT_NEAR(error_with(density + field, 2, 2001) / error_with(density + field, 2, 4001), 4, 0.4)
        << field;
  }
}

TEST(GridResponse, IsWhatSteppingGives) {
  // A grid so coarse that it is 1e-2 from the truth. What is left is the receiver's interpolation,
  // under 1e-7 at 20 steps a period, and the end of the echo.
  Plan plan = plan_of(
      slab,
      {"grid.cells=241", "plasma.density_m3=3e18+3e21*x", "plasma.collision_rate_per_s=3e9",
       R"(plasma.magnetic_field_T={"x": 0.3, "y": 0.5, "z": 0.4})", "source.polarization=20"});
  plan.problem.filter_interval = 0;  // The response leaves the filter out.
  const Reflection found = run(plan, *backend_of(BackendKind::cpu)).reflection.value();
  for (std::size_t k = 0; k < found.co.size(); ++k) {
    EXPECT_LT(distance({found.co[k], found.cross[k]},
                       grid_response(plan.problem, 2 * pi * found.frequency[k] * plan.schedule.dt)),
              smooth);
  }
}

TEST(Phase, IsContinuousHoweverFewFrequenciesAreAskedFor) {
  const Reflection found =
      run_on_cpu(slab, {"grid.far_end=wall", "output.frequencies_hz=[60e9, 45e9]"})
          .reflection.value();
  for (std::size_t k = 0; k < 2; ++k) {
    EXPECT_NEAR(found.phase[k], 2 * wavenumber(found.frequency[k]) * 0.06 + pi, smooth);
    EXPECT_NEAR(found.group_delay[k], 0.12 / speed_of_light,
                1e-14);  // What is cut off: `smooth` of the echo, within 0.1 ns of its delay.
  }
}

}  // namespace
}  // namespace yeecho::tests
