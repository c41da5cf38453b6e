// Turbulence whose level is given in m^-3.

#include "tests/support/runs.hpp"

namespace yeecho::tests {
namespace {

const std::string quiet_ramp = R"j({"grid": {"length_m": 0.3, "cells": 1501},
  "plasma": {"density_m3": "2.5e20 * max(x - 0.05, 0)",
    "fluctuations": [{"type": "turbulence", "correlation_length_m": 0.01, "seed": 7}]},
  "source": {"type": "pulse", "band_hz": [40e9, 56e9]}, "output": {"snapshots": 0}})j";

std::string set(const std::string& assignment) { return "plasma.fluctuations.0." + assignment; }

TEST(AbsoluteTurbulence, IsTheSameRandomField) {
  const Plan relative = plan_of(quiet_ramp, {set("rms=0.02")});
  const Plan absolute = plan_of(quiet_ramp, {set("rms_m3=0.02 * 2.5e20 * max(x - 0.05, 0)")});
  double largest = 0;
  for (std::size_t i = 0; i < relative.cells(); ++i) {
    const double density = relative.plasma().density[i];
    EXPECT_NEAR(absolute.plasma().density[i], density, 1e-14 * density);  // Rounding.
    largest = std::max(largest, density - 2.5e20 * std::max(relative.plasma().x[i] - 0.05, 0.0));
  }
  EXPECT_GT(largest, 1e17);
}

TEST(AbsoluteTurbulence, TheTimeStepAllowsForFiveSigmas) {
  // Without a background the peak seen is 2 to 5 sigmas, and the margin adds 5 and a spread.
  const Plan plan =
      plan_of(quiet_ramp, {"plasma.density_m3=0", set("rms_m3=1e18"), set("velocity_m_per_s=1e3")});
  EXPECT_GT(plan.max_density, std::ranges::max(plan.plasma().density) + 5e18);
  EXPECT_LT(plan.max_density, 15e18);
}

TEST(AbsoluteTurbulence, MistakesAreNamed) {
  EXPECT_SAYS(refusal_of(quiet_ramp), "plasma.fluctuations.0.rms: is missing");
  EXPECT_SAYS(refusal_of(quiet_ramp), R"(or "rms_m3")");
  EXPECT_SAYS(refusal_of(quiet_ramp, {set("rms=0.01"), set("rms_m3=1e17")}), "has both");
  EXPECT_SAYS(refusal_of(quiet_ramp, {set("rms=1e17")}), R"(give it as "rms_m3")");
  EXPECT_SAYS(refusal_of(quiet_ramp, {set("rms_m3=-1e17")}),
              "plasma.fluctuations.0.rms_m3: is -1e+17");
  EXPECT_SAYS(refusal_of(quiet_ramp, {set("rms_m3=1e17"), set("correlation_length_m=1e-4")}),
              "too fine");
  const auto warnings = [](const std::string& level) {
    return lines_of(plan_of(quiet_ramp, {set("rms_m3=" + level)}).warnings);
  };
  EXPECT_SAYS(warnings("0.02"), R"(give it as "rms")");
  EXPECT_SAYS(warnings("1e11"), "cm^-3");
  EXPECT_EQ(warnings("1e17 * (x > 0.05)"), "");
}

}  // namespace
}  // namespace yeecho::tests
