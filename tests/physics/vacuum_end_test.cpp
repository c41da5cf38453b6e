// FDTD with vacuum behind the plasma, against the reflection of a uniform slab (Fabry and Perot).

#include <cmath>

#include "solver/core/constants.hpp"
#include "tests/support/runs.hpp"

namespace yeecho::tests {
namespace {

constexpr double thickness = 0.01;
constexpr double density = 1.2e19;
constexpr double field = 0.8;

// 50 µm, which is the default spacing.
const std::string open_slab = R"({"grid": {"length_m": 0.01, "cells": 201, "far_end": "vacuum"},
  "plasma": {"density_m3": 1.2e19}, "source": {"type": "pulse", "band_hz": [50e9, 60e9]},
  "output": {"frequencies_hz": {"from": 50e9, "to": 60e9, "count": 7}, "snapshots": 0}})";

/// At each of the two jumps the error is under (k dx)² / 8, which is 5e-4 at 60 GHz.
constexpr double at_two_jumps = milliradian;

/// `tesla` is the field that the wave feels: 0 in O mode.
Complex fabry_perot(double frequency, double tesla) {
  const double x = density / cutoff_density(frequency);
  const double y = elementary_charge * tesla / electron_mass / (2 * pi * frequency);
  const double index = std::sqrt(1 - x * (1 - x) / (1 - x - y * y));
  const double face = (1 - index) / (1 + index);
  const Complex trip = std::polar(1.0, 4 * pi * frequency / speed_of_light * index * thickness);
  return face * (1.0 - trip) / (1.0 - face * face * trip);
}

std::vector<std::string> settings(double tesla, const std::string& cells, int order = 4) {
  return {"plasma.magnetic_field_T.z=" + std::to_string(tesla),
          tesla == 0 ? "source.polarization=O" : "source.polarization=X", "grid.cells=" + cells,
          "grid.order=" + std::to_string(order)};
}

double slab_error(const Result& result, double tesla) {
  const Reflection& found = result.reflection.value();
  double error = 0;
  for (std::size_t k = 0; k < found.co.size(); ++k) {
    const double miss = std::abs(found.co[k] - fabry_perot(found.frequency[k], tesla));
    if (!(miss <= error)) error = miss;
  }
  return error;
}

YEECHO_TEST_ON(VacuumEnd, BackendKind::cpu, BackendKind::cuda);
INSTANTIATE_TEST_SUITE_P(Long, VacuumEnd, testing::Values(BackendKind::reference), backend_name);

TEST_P(VacuumEnd, ASlabIsAnEtalon) {
  for (const double tesla : {0.0, field}) {
    const Plan plan = plan_of(open_slab, settings(tesla, "201"));
    const Result result = run(plan, *backend_of(GetParam()));
    EXPECT_LT(slab_error(result, tesla), at_two_jumps) << tesla;
    // The frequency-domain solver is good to 1e-5, so it must find the same error.
    EXPECT_NEAR(error_of(plan, result), slab_error(result, tesla), 1e-5) << tesla;
  }
}

TEST_P(VacuumEnd, AChangingPlasmaEndsThereToo) {
  // The density starts a third too low, and has settled long before the last sample.
  for (const double tesla : {0.0, field}) {
    std::vector<std::string> overrides = settings(tesla, "201");
    overrides.insert(
        overrides.end(),
        {R"(source={"type": "cw", "frequency_hz": 55e9, "polarization": 90})",
         "output.frequencies_hz=null", "duration_s=5e-9",
         R"j(plasma.fluctuations=[{"type": "formula", "relative": "-exp(-(t/8e-10)^2)/3"}])j"});
    const std::vector<Complex> co =
        run_unchecked(plan_of(open_slab, overrides), *backend_of(GetParam()))
            .reception.value()
            .channels[0]
            .co;
    EXPECT_GT(std::abs(co.front() - co.back()), 0.01);
    EXPECT_LT(std::abs(co.back() - fabry_perot(55e9, tesla)), at_two_jumps) << tesla;
  }
}

TEST(VacuumEndGrid, ConvergesAtSecondOrderOrBetter) {
  // Halving dx divides a second-order error by 4. The next term moves that by under 10%.
  for (const double tesla : {0.0, field}) {
    for (const int order : {2, 4}) {
      const double coarse = slab_error(run_on_cpu(open_slab, settings(tesla, "41", order)), tesla);
      const double fine = slab_error(run_on_cpu(open_slab, settings(tesla, "81", order)), tesla);
      EXPECT_GT(coarse / fine, 3.6) << tesla << " T, order " << order;
    }
  }
}

TEST(VacuumEndGrid, AutomaticCellsMeetTheTolerance) {
  for (const double tesla : {0.0, field}) {
    std::vector<std::string> overrides = settings(tesla, "auto");
    overrides.emplace_back("grid.phase_tolerance_rad=3e-4");
    EXPECT_LT(slab_error(run_on_cpu(open_slab, overrides), tesla), 3e-4) << tesla;
  }
}

TEST(VacuumEndGrid, TheLastNodeMovesOnlyInDenseMagnetisedPlasma) {
  EXPECT_DOUBLE_EQ(plan_of(open_slab).plasma().x.back(), thickness);
  std::vector<std::string> overrides = settings(field, "201");
  const Plan dense = plan_of(open_slab, overrides);
  EXPECT_DOUBLE_EQ(dense.plasma().x.back() + dense.dx() / 2, thickness);
  overrides.emplace_back("plasma.density_m3=1e21*(0.01-x)+1e16");
  EXPECT_DOUBLE_EQ(plan_of(open_slab, overrides).plasma().x.back(), thickness);
}

}  // namespace
}  // namespace yeecho::tests
