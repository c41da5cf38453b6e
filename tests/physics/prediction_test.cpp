// What is foreseen of a run, without timing it.

#include "solver/fdtd/run/prediction.hpp"

#include "tests/support/runs.hpp"

namespace yeecho::tests {
namespace {

TEST(Prediction, ForeseesHowLongAPulseRings) {
  // The band holds the cutoff of the shelf, 20 GHz.
  const Plan plan = plan_of(R"j({"grid": {"length_m": 0.2, "cells": 3001},
      "plasma": {"density_m3": "2e19*(1+tanh((x-0.12)/0.01))+2.5e18*(1+tanh((x-0.04)/0.008))"},
      "source": {"type": "pulse", "band_hz": [15e9, 50e9]}, "output": {"snapshots": 0}})j");
  const auto backend = backend_of(BackendKind::cpu);
  const std::int64_t taken = run(plan, *backend).steps;
  EXPECT_GT(taken, 2 * plan.schedule.expected_steps);
  // The trials that end a ringing run lie 15% apart, and this allows for two of them.
  EXPECT_NEAR(
      static_cast<double>(fdtd::steps_with_ringing(plan, *backend)) / static_cast<double>(taken), 1,
      0.33);
}

}  // namespace
}  // namespace yeecho::tests
