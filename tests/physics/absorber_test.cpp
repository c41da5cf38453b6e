// The absorber stands for a plasma that has no end, also next to that plasma's cutoff.

#include <cmath>

#include "solver/fdtd/grid/grid_response.hpp"

#include "tests/support/accuracy_cases.hpp"

namespace yeecho::tests {
namespace {

constexpr double absorber_echo = 1e-4;  // What docs/physics.md promises.

/// Next to the cutoff the grid's own error is magnified. It is 6e-4 on 1501 cells, and falls as the
/// fourth power of the cells, so these leave 2e-5.
Plan ramp_into_absorber(const std::string& band) {
  return plan_of(accuracy_case("absorber_at_cutoff"),
                 {"grid.cells=3501", "source.band_hz=" + band});
}

/// The largest error that a run without end would have, at `count` frequencies across the band.
double error_without_end(const Plan& plan, std::size_t count) {
  const Exact solution(plan.experiment);
  double error = 0;
  for (const double frequency : evenly_spaced(plan.design.band.low, plan.design.band.high, count)) {
    const Response found = grid_response(plan.problem, 2 * pi * frequency * plan.schedule.dt);
    error = std::max(error, distance(found, solution.reflection(frequency)));
  }
  return error;
}

TEST(Absorber, ReturnsAlmostNothingNextToTheLastNodesCutoff) {
  // The cutoff is at 40.154 GHz. The nearest frequencies have the indices 0.038 i and 0.048.
  EXPECT_LT(error_without_end(ramp_into_absorber("[30e9, 45e9]"), 201), absorber_echo);
}

TEST(Absorber, ReturnsAlmostNothingJustAboveACutoffOutsideTheBand) {
  // The lowest frequencies have the indices 0.042, 0.085 and 0.2.
  for (const std::string low : {"40.19e9", "40.3e9", "41e9"}) {
    EXPECT_LT(error_without_end(ramp_into_absorber("[" + low + ", 45e9]"), 21), absorber_echo)
        << low;
  }
}

TEST(Absorber, IsLongOnlyIfASlowWaveReachesIt) {
  // The last node's cutoff, 40.154 GHz, lies in the band. A wall of plasma hides it.
  const auto wavelengths = [](const Plan& plan) {
    return static_cast<double>(plan.problem.e_damping.size()) * plan.dx() * plan.design.band.low /
           speed_of_light;
  };
  const Plan hidden =
      plan_of(accuracy_case("absorber_at_cutoff"),
              {"grid.cells=3501", "plasma.density_m3=2e19*(x>0.15)+1e20*exp(-((x-0.08)/0.02)^2)"});
  EXPECT_GT(wavelengths(ramp_into_absorber("[30e9, 45e9]")), 50);
  EXPECT_NEAR(wavelengths(hidden), 5, 0.01);  // One cell is 0.006.
}

/// A wall of plasma, whose density is multiplied by `factor`, hides the last node's cutoff.
std::size_t absorber_nodes_behind_wall(const std::string& factor) {
  return plan_of(accuracy_case("absorber_at_cutoff"),
                 {"grid.cells=1001", "plasma.density_m3=2e19*(x>0.15)+1e20*exp(-((x-0.08)/0.02)^2)",
                  R"(plasma.fluctuations=[{"type": "formula", "relative": "(x<0.15)*()" + factor +
                      R"x(-1)"}])x"})
      .problem.e_damping.size();
}

TEST(Absorber, IsShortInAChangingPlasmaOnlyIfNoSlowWaveEverReachesIt) {
  EXPECT_LT(10 * absorber_nodes_behind_wall("1+0.1*sin(1e9*t)"),
            absorber_nodes_behind_wall("exp(-t/3e-10)"));
}

TEST(Absorber, ServesAllWavesWhereTheLongestDoNotArrive) {
  // A hump reflects the waves from the last node's cutoff, 40.2 GHz, up to 41.5 GHz.
  const Plan plan =
      plan_of(accuracy_case("absorber_at_cutoff"),
              {"grid.cells=3501", "source.band_hz=[30e9, 60e9]",
               "plasma.density_m3=1e19*(1+tanh((x-0.04)/0.01))+2e18*exp(-((x-0.1)/0.03)^2)"});
  // The test of a shorter absorber allows 1e-4 at a few frequencies, and the band has more.
  EXPECT_LT(error_without_end(plan, 201), milliradian);
}

TEST(Absorber, IsRightJustAboveTheCutoffInALongRun) {
  // The echo next to the cutoff fades only as a power of the time, so the run must last for many
  // beats between the cutoff and 40.2 GHz.
  const Plan plan = plan_of(accuracy_case("absorber_at_cutoff"),
                            {"grid.cells=1501", "duration_s=2e-7",
                             R"(output.frequencies_hz={"from": 40.2e9, "to": 45e9, "count": 65})"});
  EXPECT_LT(error_of(plan, run(plan, *backend_of(BackendKind::cpu))), milliradian);
}

}  // namespace
}  // namespace yeecho::tests
