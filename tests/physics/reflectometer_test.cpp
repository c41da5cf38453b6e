// Fixed-frequency and swept sources, and plasmas that move.

#include <cmath>

#include "solver/core/constants.hpp"
#include "tests/support/runs.hpp"

namespace yeecho::tests {
namespace {

// A ramp whose 50 GHz cutoff is at 7.2 cm. 60 cells a wavelength keep the grid's error under 1e-4.
const std::string probed_ramp = R"j({"grid": {"length_m": 0.11, "cells": 1101},
  "plasma": {"density_m3": "6e20 * max(x - 0.02, 0)"},
  "source": {"type": "cw", "frequency_hz": 50e9}, "duration_s": 10e-9, "output": {"snapshots": 0}})j";

/// The rate at which the phase of the first channel falls around a sample, in Hz. With the time
/// factor exp(-i w t), that is the received frequency less the launched one.
double shift_at(const Reception& reception, std::size_t k) {
  const std::vector<Complex>& co = reception.channels[0].co;
  const double advance = std::arg(co[k + 1] / co[k]) + std::arg(co[k] / co[k - 1]);
  return -advance / (2 * pi * (reception.time[k + 1] - reception.time[k - 1]));
}

YEECHO_TEST_ON(Reflectometer, BackendKind::cpu, BackendKind::cuda);

TEST_P(Reflectometer, CombReadsTheReflectionFromItsFirstSample) {
  const Plan plan = plan_of(
      probed_ramp, {"source.frequency_hz=[48e9, 47e9, 52.5e9]",
                    R"(plasma.magnetic_field_T={"y": "2*x", "z": 1.1})", "source.polarization=30"});
  const Reception reception = run(plan, *backend_of(GetParam())).reception.value();
  ASSERT_EQ(reception.time.size(), 11U);
  for (std::size_t k = 0; k < reception.time.size(); ++k)
    EXPECT_EQ(reception.time[k], static_cast<double>(k) / 1e9);
  for (const Channel& channel : reception.channels) {
    const Response exact = Exact(plan.experiment).reflection(channel.frequency[0]);
    EXPECT_GT(std::abs(exact.cross), 0.05);
    for (std::size_t k = 0; k < channel.co.size(); ++k)
      EXPECT_LT(distance({channel.co[k], channel.cross[k]}, exact), two_milliradians) << k;
  }
}

TEST_P(Reflectometer, ChirpBeatsAtTheRateTimesTheDelay) {
  // A ramp without a kink at its foot, whose own echo would ripple the beat.
  for (const double rate : {1e17, -1e17}) {
    const Plan plan = plan_of(
        probed_ramp,
        {"duration_s=null", "plasma.density_m3=4e19*(1+tanh((x-0.075)/0.012))",
         rate > 0 ? R"(source={"type": "fmcw", "band_hz": [45e9, 55e9], "sweep_time_s": 1e-7})"
                  : R"(source={"type": "fmcw", "band_hz": [55e9, 45e9], "sweep_time_s": 1e-7})"});
    const Result result = run(plan, *backend_of(GetParam()));
    EXPECT_LT(result.verified_error.value(), two_milliradians);
    const Exact solution(plan.experiment);
    const Reception& reception = result.reception.value();
    for (std::size_t k = 1; k + 1 < reception.time.size(); k += reception.time.size() / 7) {
      const double beat = -shift_at(reception, k);
      const double arriving = reception.channels[0].frequency[k] - beat;
      const double delay = std::arg(solution.reflection(arriving + 1e6).co /
                                    solution.reflection(arriving - 1e6).co) /
                           (4e6 * pi);
      // A milliradian of error, over the radian or more that the beat moves in two samples.
      EXPECT_NEAR(beat / (rate * delay), 1, milliradian) << k;
    }
  }
}

TEST_P(Reflectometer, MovingPlasmaShiftsTheFrequency) {
  for (const double velocity : {2e4, -2e4}) {
    const Reception reception =
        run_config(probed_ramp,
                   {"duration_s=40e-9", "plasma.displacement_m=t*" + std::to_string(velocity)})
            .reception.value();
    // A plasma that recedes lowers the frequency. The first samples still see it start.
    // The project promises a Doppler shift to 0.5%.
    for (std::size_t k = 10; k + 1 < reception.time.size(); ++k) {
      EXPECT_NEAR(shift_at(reception, k) / (-2 * 50e9 * velocity / speed_of_light), 1, 5e-3) << k;
    }
  }
}

TEST_P(Reflectometer, SlowModeGivesThePhaseOfTheFrozenProfile) {
  const auto mode = [](const std::string& time) {
    return R"(plasma.fluctuations=[{"type": "formula", "relative": "0.01*sin(2*pi*4e6*)" + time +
           R"j()*cos(40*x)"}])j";
  };
  const Plan plan =
      plan_of(probed_ramp, {"duration_s=290e-9", "output.sample_rate_hz=2e9", mode("t")});
  const Result result = run(plan, *backend_of(GetParam()));
  EXPECT_EQ(lines_of(result.warnings), "");
  const std::vector<Complex>& co = result.reception->channels[0].co;

  // The wave meets the mode half its delay before it is received.
  for (std::size_t k = 40; k < co.size(); k += 45) {
    const double time = result.reception->time[k] - plan.preview.rays[0].delay / 2;
    const Plan frozen = plan_of(probed_ramp, {mode(std::to_string(time * 1e9) + "e-9")});
    EXPECT_LT(std::abs(co[k] - Exact(frozen.experiment).reflection(50e9).co), two_milliradians)
        << k;
  }

  // One period of the mode. Its phase swings by under 1 rad, so its own lines end within ten.
  constexpr int period = 500;
  const auto line = [&](int harmonic) {
    Complex sum = 0;
    for (int k = 0; k < period; ++k)
      sum += co[40 + k] * std::polar(1.0, 2 * pi * harmonic * k / period);
    return std::abs(sum);
  };
  EXPECT_GT(line(1), 0.1 * line(0));
  // The density updates may add lines that are 60 dB down.
  for (int harmonic = 10; harmonic <= period - 10; ++harmonic)
    EXPECT_LT(line(harmonic), 1e-3 * line(0)) << harmonic;
}

TEST_P(Reflectometer, BraggScatteringShiftsThePhase) {
  const auto phase = [](const std::string& ripple) {
    const std::string density =
        "plasma.density_m3=3.1011065e19*(max(x-0.05,0)/0.2+1e-4*sin(pi/2*min(max(x-0.05,0)/"
        "0.04,1))^2*" +
        ripple + ")";
    return run_config(probed_ramp,
                      {"grid.length_m=0.4", "grid.cells=4001", "duration_s=1e-9", density})
        .reception->channels[0]
        .co[0];
  };
  const Complex plain = phase("0");
  // From a converged frequency-domain solution. (dn/nc) k0 sqrt(pi L / k) gives them to 1%.
  // The second order in the ripple is the shift itself, at most 0.5% of the first.
  for (const auto& [k, shift] :
       {std::pair{0.3, 4.703e-3}, {0.6, 3.306e-3}, {1.0, 2.566e-3}, {1.5, 2.095e-3}}) {
    const std::string angle = std::to_string(k * 2 * pi * 50e9 / speed_of_light) + "*(x-0.25)";
    EXPECT_NEAR(std::hypot(std::arg(phase("cos(" + angle + ")") / plain),
                           std::arg(phase("sin(" + angle + ")") / plain)) /
                    shift,
                1, 5e-3)
        << k;
  }
}

TEST_P(Reflectometer, EqualsTheReferenceBackendWhileThePlasmaMoves) {
  const Plan plan = plan_of(
      probed_ramp,
      {"grid.cells=401", "duration_s=3e-9", "output.sample_rate_hz=5e9", "output.snapshots=3",
       R"(plasma.magnetic_field_T={"x": 0.1, "y": "2*x", "z": 0.4})", "plasma.displacement_m=3e4*t",
       R"(plasma.fluctuations=[{"type": "turbulence", "rms": 0.02, "correlation_length_m": 0.01, "seed": 3}])"});
  ASSERT_NE(plan.problem.filter_interval, 0);
  const auto everything = [&](BackendKind kind) {
    std::vector<double> values;
    const auto keep = [&](std::size_t, const Snapshot& snapshot) {
      EXPECT_EQ(snapshot.density.size(), plan.cells());
      for (const auto& component : snapshot.e)
        values.insert(values.end(), component.begin(), component.end());
    };
    const Result result = run(plan, *backend_of(kind), {keep, {}});
    for (const Complex co : result.reception->channels[0].co)
      values.insert(values.end(), {co.real(), co.imag()});
    return values;
  };
  const std::vector<double> found = everything(GetParam());
  const std::vector<double> expected = everything(BackendKind::reference);
  ASSERT_EQ(found.size(), 9 * plan.cells() + 32);
  for (std::size_t k = 0; k < found.size(); ++k)
    ASSERT_NEAR(found[k], expected[k], 1e-10)
        << k;  // Rounding over 5000 steps of a field of about 1.
}

TEST_P(Reflectometer, EachCaseOfAMixedBatchEqualsItsLoneRun) {
  const std::string pulse = R"(source={"type": "pulse", "band_hz": [45e9, 55e9]})";
  const std::vector<Plan> plans{
      plan_of(probed_ramp, {"plasma.displacement_m=1e4*t"}),
      plan_of(probed_ramp, {pulse, "duration_s=null"}),
      plan_of(probed_ramp, {pulse, "duration_s=null", "grid.cells=777",
                            "plasma.magnetic_field_T.z=0.5", "source.polarization=X"}),
      plan_of(probed_ramp, {"grid.cells=523", "plasma.magnetic_field_T.x=0.2", "duration_s=3e-9"}),
      plan_of(probed_ramp, {pulse, "duration_s=null", "plasma.density_m3=2e18+5e20*x"})};
  const auto backend = backend_of(GetParam());
  const std::vector<Result> together = simulate(tasks_of(plans), *backend);
  for (std::size_t k = 0; k < plans.size(); ++k) {
    const Result alone = run(plans[k], *backend);
    const auto co = [](const Result& of) {
      return of.reflection ? of.reflection->co : of.reception->channels[0].co;
    };
    EXPECT_EQ(together[k].steps, alone.steps) << k;
    EXPECT_EQ(co(together[k]), co(alone)) << k;
  }
}

TEST(ChangingPlasma, AFaultStopsTheRunAndKeepsWhatItHad) {
  for (const auto& [formula, key] : {std::pair{"t > 20e-9 ? sqrt(-1) : 0", "plasma.fluctuations.0"},
                                     {"t / 20e-9 * 0.1", "plasma.max_density_m3"}}) {
    const Plan plan =
        plan_of(probed_ramp, {"duration_s=40e-9", "plasma.max_density_m3=5.94e19",
                              R"(plasma.fluctuations=[{"type": "formula", "relative": ")" +
                                  std::string(formula) + "\"}]"});
    const Result result = simulate(tasks_of({&plan, 1}), *backend_of(BackendKind::cpu)).front();
    EXPECT_EQ(result.status, Status::failed);
    EXPECT_SAYS(failure_of(result), key);
    EXPECT_SAYS(failure_of(result), "t = 2.0");
    EXPECT_SAYS(failure_of(result), "x = ");
    EXPECT_GT(result.reception->time.back(), 10e-9);
  }
}

TEST(ChangingPlasma, WhatTheGridCannotFollowGetsAMessage) {
  const auto with = [](const std::string& formula) {
    return std::vector{R"(plasma.fluctuations=[{"type": "formula", "relative": ")" + formula +
                       "\"}]"};
  };
  EXPECT_SAYS(refusal_of(probed_ramp, with("0.01*sin(2*pi*x/1e-4)")),
              "too fine");  // Zero on every node.
  EXPECT_SAYS(refusal_of(probed_ramp, with("0.01*sin(2*pi*3e12*t)")), "too fast");
  std::vector<std::string> fast = with("0.01*sin(2*pi*3e9*t)");
  EXPECT_GE(0.3 * plan_of(probed_ramp, fast).timeline.sample_rate, 3e9);
  fast.emplace_back("output.sample_rate_hz=2e9");
  EXPECT_SAYS(lines_of(plan_of(probed_ramp, fast).warnings), "too fast");
  // Only a finer run can tell what a sudden change does.
  EXPECT_EQ(run_on_cpu(probed_ramp, with("t > 5e-9 ? 0.01 : 0")).verified_on,
            VerifiedOn::finer_grid);
  EXPECT_SAYS(
      refusal_of(
          probed_ramp,
          {R"(plasma.fluctuations=[{"type": "turbulence", "rms": 0.01, "correlation_length_m": 1e-4, "seed": 1}])"}),
      "too fine");
  EXPECT_EQ(lines_of(plan_of(probed_ramp, with("0.01*sin(2*pi*3e5*t + 2000*x)")).warnings), "");
}

// The electrons that a jump covers in one update start to oscillate in step, and would radiate.
TEST(ChangingPlasma, AJumpMovesLessThanACellInOneUpdate) {
  constexpr double speed = 4.6e5;
  const Plan plan = plan_of(probed_ramp, {"grid.cells=11001", "plasma.density_m3=3e19 * (x > 0.05)",
                                          "plasma.displacement_m=4.6e5 * t"});
  const auto steps = static_cast<double>(plan.schedule.density_update_interval);
  EXPECT_LT(speed * steps * plan.schedule.dt, plan.dx());
  const double doppler = 2 * 50e9 * speed / speed_of_light;
  EXPECT_NEAR(plan.shift, doppler, 1e-3 * doppler);  // The speed is a difference in time.
}

TEST(Receiver, RefusesWhatItCannotSeparateOrPass) {
  EXPECT_SAYS(
      refusal_of(probed_ramp, {"source.frequency_hz=[50e9, 50.1e9]", "output.sample_rate_hz=1e9"}),
      "cannot be separated");
  EXPECT_SAYS(
      refusal_of(probed_ramp,
                 {R"(source={"type": "fmcw", "band_hz": [45e9, 55e9], "sweep_time_s": 1e-7})",
                  "output.sample_rate_hz=1e8"}),
      "passes beats up to");
}

}  // namespace
}  // namespace yeecho::tests
