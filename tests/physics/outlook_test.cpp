// What a user is told before and after a run that is not what they probably meant.

#include <cmath>

#include "solver/model/constants.hpp"
#include "tests/support/runs.hpp"

namespace yeecho::tests {
namespace {

const std::string ramp = R"j({"grid": {"length_m": 0.3, "cells": 1501},
  "plasma": {"density_m3": "2.5e20 * max(x - 0.05, 0)"},
  "source": {"type": "pulse", "band_hz": [40e9, 56e9]}, "output": {"snapshots": 0}})j";

std::string warnings_of(const std::vector<std::string>& overrides) {
  return joined(plan_of(ramp, overrides).warnings);
}

TEST(Outlook, AGoodCaseHasNoWarnings) {
  EXPECT_EQ(warnings_of({}), "");
  EXPECT_EQ(joined(run_on_cpu(ramp).warnings), "");
}

TEST(Outlook, RaysOfALinearRampHaveTheirClosedForm) {
  // Linear N² is integrated exactly, but for the one step that holds the ramp's foot.
  for (const Ray& ray : plan_of(ramp).rays) {
    const double depth = cutoff_density(ray.frequency) / 2.5e20;
    EXPECT_NEAR(ray.position, 0.05 + depth, 1e-9);
    EXPECT_NEAR(ray.delay, (0.1 + 4 * depth) / speed_of_light, 1e-14);
    EXPECT_NEAR(ray.phase,
                4 * pi * ray.frequency / speed_of_light * (0.05 + 2 * depth / 3) - pi / 2, 1e-3);
  }
}

TEST(Outlook, NamesTheFrequenciesWithoutACutoff) {
  EXPECT_SAYS(warnings_of({"plasma.density_m3=min(2.5e20*max(x-0.05,0), 3.05e19)"}),
              "no cutoff in O mode at 50 to 56 GHz");
  EXPECT_SAYS(warnings_of({"grid.length_m=0.172"}), "the cutoff may lie beyond the grid");
}

TEST(Outlook, NamesTheFrequenciesThatAreNotBackInTime) {
  EXPECT_SAYS(warnings_of({"duration_s=2.1e-9"}), "to 56 GHz is not back");
  // A cavity rings on after geometrical optics has its echo back.
  // Its bursts come at 2.0, 3.7, 5.3 ns and so on.
  const auto ringing = [](const std::string& duration) {
    return joined(run_on_cpu(ramp, {"duration_s=" + duration, "grid.far_end=wall",
                                    "plasma.density_m3=1e20*exp(-((x-0.05)/0.0006)^2)"})
                      .warnings);
  };
  EXPECT_SAYS(ringing("4e-9"), "is not all back");
  EXPECT_SAYS(ringing("3.5e-9"), "duration_s, which may cut the echo short");
}

TEST(Outlook, WaitsForEveryBounceInACavity) {
  const Result result = run_on_cpu(ramp, {"grid.cells=3001", "grid.far_end=wall",
                                          "plasma.density_m3=1e19*exp(-((x-0.05)/0.0006)^2)"});
  EXPECT_LT(result.verified_error.value(), 1e-3);
}

TEST(Outlook, BlamesAChirpThatStartsNextToASlowEcho) {
  // Before t = 0 it passes the edge's cyclotron frequency, 40 GHz, whose echo takes over 10 ns.
  const Result result = run_on_cpu(
      ramp,
      {"plasma.density_m3=2e19*(1+tanh((x-0.15)/0.02))", "plasma.magnetic_field_T.z=3.4/(2.4-x)",
       R"(source={"type": "fmcw", "band_hz": [43e9, 50e9], "sweep_time_s": 4e-8, "polarization": "X"})"});
  EXPECT_SAYS(joined(result.warnings), "lengthen source.sweep_time_s");
}

TEST(Outlook, ALooseToleranceThatIsMetGivesNoWarning) {
  const Result result = run_on_cpu(ramp, {"grid.cells=auto", "grid.phase_tolerance_rad=0.1"});
  EXPECT_GT(result.verified_error.value(), 0.01);
  EXPECT_EQ(joined(result.warnings), "");
}

TEST(Outlook, NotesAnAntennaInPlasma) {
  EXPECT_SAYS(warnings_of({"plasma.density_m3=5e19"}), "the antenna sits in plasma");
}

TEST(Outlook, SaysHowManyCellsWouldDo) {
  EXPECT_SAYS(refusal_of(ramp, {"grid.cells=100"}), "use at least 450");
  EXPECT_EQ(refusal_of(ramp, {"grid.cells=450"}), "");
  EXPECT_SAYS(joined(run_on_cpu(ramp, {"grid.cells=450"}).warnings), "raise grid.cells");
}

TEST(Polarization, LaunchesTheModeNamedInAReversedOrPitchedField) {
  for (const std::string mode : {"O", "X"}) {
    const auto reflection_in = [&](const std::string& field) {
      const Plan plan =
          plan_of(ramp, {"plasma.magnetic_field_T=" + field, "source.polarization=" + mode});
      EXPECT_EQ(plan.problem.cell_type, mode == "O" ? CellType::o : CellType::x);
      return run(plan, *backend_of(BackendKind::cpu)).reflection->co.back();
    };
    const Complex upright = reflection_in(R"({"z": 1})");
    EXPECT_LT(std::abs(reflection_in(R"({"z": -1})") - upright), 1e-10);
    EXPECT_LT(std::abs(reflection_in(R"({"y": -0.6, "z": 0.8})") - upright), 1e-10);
  }
}

TEST(Polarization, SaysWhyThereIsNoSuchMode) {
  EXPECT_SAYS(warnings_of({"plasma.magnetic_field_T.x=1"}), "there is no O mode");
  EXPECT_SAYS(warnings_of({"source.polarization=X"}), "there is no X mode");
  EXPECT_SAYS(warnings_of({"plasma.magnetic_field_T.y=20*x"}), "set source.aligned_at_m");
}

}  // namespace
}  // namespace yeecho::tests
