// What a user is told before and after a run that is not what they probably meant.

#include <cmath>

#include "solver/core/constants.hpp"
#include "solver/fdtd/run/self_check.hpp"
#include "tests/support/runs.hpp"

namespace yeecho::tests {
namespace {

const std::string plain_ramp = R"j({"grid": {"length_m": 0.3, "cells": 1501},
  "plasma": {"density_m3": "2.5e20 * max(x - 0.05, 0)"},
  "source": {"type": "pulse", "band_hz": [40e9, 56e9]}, "output": {"snapshots": 0}})j";

std::string warnings_of(const std::vector<std::string>& overrides) {
  return lines_of(plan_of(plain_ramp, overrides).warnings);
}

TEST(Messages, AGoodCaseHasNoWarnings) {
  EXPECT_EQ(warnings_of({}), "");
  EXPECT_EQ(lines_of(run_on_cpu(plain_ramp).warnings), "");
}

TEST(Messages, RaysOfALinearRampHaveTheirClosedForm) {
  // Linear N² is integrated exactly, but for the one step that holds the ramp's foot. The
  // position is then right to rounding, the delay to the 1e-7 of its finite difference and that
  // step, and the phase to the k dx × (the step's 1 - N) that the foot can cost.
  for (const Ray& ray : plan_of(plain_ramp).preview.rays) {
    const double depth = cutoff_density(ray.frequency) / 2.5e20;
    EXPECT_NEAR(ray.position, 0.05 + depth, 1e-9);
    EXPECT_NEAR(ray.delay, (0.1 + 4 * depth) / speed_of_light, 1e-14);
    EXPECT_NEAR(ray.phase,
                4 * pi * ray.frequency / speed_of_light * (0.05 + 2 * depth / 3) - pi / 2, 1e-3);
  }
}

TEST(Messages, NamesTheFrequenciesWithoutACutoff) {
  EXPECT_SAYS(warnings_of({"plasma.density_m3=min(2.5e20*max(x-0.05,0), 3.05e19)"}),
              "no cutoff in O mode at 50 to 56 GHz");
  EXPECT_SAYS(warnings_of({"grid.length_m=0.172"}), "the cutoff may lie beyond the grid");
}

TEST(Messages, NamesTheFrequenciesThatAreNotBackInTime) {
  EXPECT_SAYS(warnings_of({"duration_s=2.1e-9"}), "to 56 GHz is not back");
  // A cavity rings on after geometrical optics has its echo back.
  // Its bursts come at 2.0, 3.7, 5.3 ns and so on.
  const auto ringing = [](const std::string& duration) {
    return lines_of(run_on_cpu(plain_ramp, {"duration_s=" + duration, "grid.far_end=wall",
                                            "plasma.density_m3=1e20*exp(-((x-0.05)/0.0006)^2)"})
                        .warnings);
  };
  for (const char* duration : {"3.5e-9", "4e-9"})
    EXPECT_SAYS(ringing(duration), "set a longer duration_s");
}

TEST(Messages, WaitsForEveryBounceInACavity) {
  const Result result = run_on_cpu(
      plain_ramp,
      {"grid.cells=3001", "grid.far_end=wall", "plasma.density_m3=1e19*exp(-((x-0.05)/0.0006)^2)"});
  EXPECT_LT(result.verified_error.value(), milliradian);
}

TEST(MessagesSlow, AChirpThatStartsNextToASlowEchoDoesNotPassUnnoticed) {
  // Before t = 0 it passes the edge's cyclotron frequency, 40 GHz, whose echo takes over 10 ns.
  const Result result = run_on_cpu(
      plain_ramp,
      {"plasma.density_m3=2e19*(1+tanh((x-0.15)/0.02))", "plasma.magnetic_field_T.z=3.4/(2.4-x)",
       R"(source={"type": "fmcw", "band_hz": [43e9, 50e9], "sweep_time_s": 4e-8, "polarization": "X"})"});
  EXPECT_TRUE(result.verified_error <= default_tolerance || !result.warnings.empty());
  EXPECT_FALSE(result.refinements.empty());
}

TEST(Messages, ALooseToleranceThatIsMetGivesNoWarning) {
  const Result result = run_on_cpu(plain_ramp, {"grid.cells=auto", "grid.phase_tolerance_rad=0.1"});
  EXPECT_GT(result.verified_error.value(), 0.01);
  EXPECT_EQ(lines_of(result.warnings), "");
}

TEST(Messages, NotesAnAntennaInPlasma) {
  EXPECT_SAYS(warnings_of({"plasma.density_m3=5e19"}), "the antenna sits in plasma");
  // At 40 GHz, 1e18 m^-3 gives N = 0.9745 and reflects 0.013. Half of that reflects 0.0064.
  EXPECT_SAYS(warnings_of({"plasma.density_m3=1e18+2.5e20*x"}), "reflects up to 0.013");
  EXPECT_EQ(warnings_of({"plasma.density_m3=5e17+2.5e20*x"}), "");
  // In 1.2 T the X mode has N = 0.9534 at that half, and reflects 0.024.
  EXPECT_SAYS(warnings_of({"plasma.density_m3=5e17+2.5e20*x", "plasma.magnetic_field_T.z=1.2",
                           "source.polarization=X"}),
              "reflects up to 0.024");
}

/// Y² = 1 + 2.5 (x - 0.25) at 30 GHz, in a uniform plasma. The cutoff is at Y = 1 - X, and the
/// upper-hybrid resonance follows it after X / 2.5 metres.
Plan budden_layer(double x_at_30_ghz, int cells) {
  return plan_of(
      plain_ramp,
      {"grid.cells=" + std::to_string(cells), "source.band_hz=[29e9, 30e9]",
       "source.polarization=X", "plasma.magnetic_field_T.z=1.0717160273*sqrt(1+2.5*(x-0.25))",
       "plasma.density_m3=" + std::to_string(x_at_30_ghz * cutoff_density(30e9))});
}

TEST(Messages, FindsACutoffWhoseEvanescentLayerLiesBetweenTwoPoints) {
  // The layer is 0.08 mm thick, and reflects 0.15. The rays' points are about 0.4 mm apart.
  constexpr double x = 2e-4;
  for (const int cells : {1501, 1733, 2900, 4001}) {
    const Plan plan = budden_layer(x, cells);
    EXPECT_EQ(frequencies_where(plan.preview.rays,
                                [](const Ray& ray) { return ray.end != RayEnd::cutoff; }),
              "");
    // Where a point falls into the layer, the cutoff is known only to the points' spacing.
    EXPECT_NEAR(plan.preview.rays.back().position, 0.25 + ((1 - x) * (1 - x) - 1) / 2.5, 4e-4);
  }
}

TEST(Messages, ALayerThatReflectsNothingIsNoCutoff) {
  // By Budden's formula this one reflects 8e-5.
  EXPECT_SAYS(lines_of(budden_layer(1e-7, 1501).warnings), "no cutoff in X mode at 29 to 30 GHz");
}

TEST(Messages, SaysHowManyCellsWouldDo) {
  EXPECT_SAYS(refusal_of(plain_ramp, {"grid.cells=100"}), "use at least 450");
  EXPECT_EQ(refusal_of(plain_ramp, {"grid.cells=450"}), "");
  EXPECT_SAYS(lines_of(run_on_cpu(plain_ramp, {"grid.cells=450"}).warnings), "raise grid.cells");
}

/// A tone in a plasma that shakes by 5% at this frequency.
Plan shaken_tone(const std::string& hertz) {
  return plan_of(R"json({"grid": {"length_m": 0.05, "cells": 201}, "duration_s": 1e-8,
      "parameters": {"f": 1},
      "plasma": {"density_m3": "2e19 * (1 + tanh((x - 0.03) / 0.004))", "fluctuations": [
          {"type": "formula", "relative": "0.05 * sin(2 * pi * t * f)"}]},
      "source": {"type": "cw", "frequency_hz": 30e9}})json",
                 {"parameters.f=" + hertz});
}

TEST(SelfCheck, EitherPartCanBeStoppedAndTheFirstNeedsNoResult) {
  const auto stepping = backend_of(BackendKind::cpu);

  const Progress stop([](double) { return false; });
  for (const auto& [hertz, on] :
       {std::pair{"1e6", VerifiedOn::signal}, std::pair{"3e8", VerifiedOn::finer_grid}}) {
    const Plan plan = shaken_tone(hertz);
    SelfCheck check(plan, *stepping, 1);
    check.prepare(Progress());
    const Result whole = run(plan, *stepping);
    EXPECT_EQ(whole.verified_on, on);

    Result result = whole;
    result.verified_error.reset();
    check.apply(result, Progress());
    EXPECT_EQ(result.verified_error, whole.verified_error);
    if (on == VerifiedOn::finer_grid) {
      check.apply(result, stop);
      EXPECT_EQ(result.status, Status::interrupted);
    }
    result = whole;
    SelfCheck stopped(plan, *stepping, 1);
    stopped.prepare(stop);
    stopped.apply(result, stop);
    EXPECT_EQ(result.status, Status::interrupted);
    EXPECT_FALSE(result.verified_error);
  }
}

TEST(SelfCheck, ARunThatChecksAnotherIsNotCheckedItself) {
  const Config config = ConfigFile(plain_ramp, "test", ".", {}).single();
  const auto own = plan_case(config);
  const auto finer = own->finer();
  const auto engine = config.solver->start({.kind = BackendKind::cpu})({*finer}).backend;
  EXPECT_TRUE(completed(engine->run(std::array<const CasePlan*, 1>{own.get()}, {})).verified_error);
  EXPECT_FALSE(completed(engine->run_unchecked(std::array<const CasePlan*, 1>{finer.get()}, {}))
                   .verified_error);
}

TEST(Messages, BlamesAWrongUnitBeforeTheResolution) {
  for (const std::string cells : {"1501", "auto"}) {
    const std::string millimetres =
        refusal_of(plain_ramp, {"grid.length_m=300", "grid.cells=" + cells});
    EXPECT_TRUE(millimetres.starts_with("grid.length_m: 300 m")) << millimetres;
    EXPECT_SAYS(millimetres, "if in mm, 0.3");
    EXPECT_SAYS(millimetres, "at least 448312");
    EXPECT_SAYS(refusal_of(plain_ramp, {"source.band_hz=[40e12, 56e12]", "grid.cells=" + cells}),
                "write 56e9");
  }
  EXPECT_SAYS(refusal_of(plain_ramp, {"grid.length_m=30"}), "if it is in cm, write 0.3");
  EXPECT_SAYS(refusal_of(plain_ramp, {"source.band_hz=[40e6, 56e6]", "grid.cells=21203"}),
              "write 40e9");
  EXPECT_SAYS(warnings_of({"source.band_hz=[40e6, 56e6]", "grid.cells=101"}), "write 40e9");
  EXPECT_SAYS(warnings_of({R"(plasma.temperature_eV={"x_m": [0, 300], "values": [50, 900]})"}),
              "plasma.temperature_eV: the table runs to x = 300 m");
}

TEST(Messages, NamesAFluctuationInTheWrongUnit) {
  const auto term = [](const std::string& key, const std::string& formula) {
    return R"(plasma.fluctuations=[{"type": "formula", ")" + key + R"(": ")" + formula + "\"}]";
  };
  EXPECT_SAYS(refusal_of(plain_ramp, {term("relative", "1e18*sin(99*x)")}), "as \"absolute_m3\"");
  EXPECT_SAYS(warnings_of({term("relative", "2*sin(99*x)")}), "percent");
  EXPECT_SAYS(warnings_of({term("absolute_m3", "0.02*sin(99*x)")}), "as \"relative\"");
  EXPECT_SAYS(warnings_of({term("absolute_m3", "1e11*sin(99*x)")}), "cm^-3");
  EXPECT_EQ(warnings_of({term("absolute_m3", "1e17*sin(99*x)")}), "");
  EXPECT_EQ(warnings_of({term("relative", "3*exp(-((x-0.06)/0.005)^2)")}), "");  // A blob.
  EXPECT_SAYS(refusal_of(plain_ramp, {R"(plasma.fluctuations=[{"type": "turbulence", "rms": 1e17,
                                   "correlation_length_m": 0.01}])"}),
              "plasma.fluctuations.0.rms: reaches 1e+17");
  EXPECT_SAYS(warnings_of({"plasma.displacement_m=5"}), "plasma.displacement_m: reaches about 5 m");
}

TEST(Messages, DoesNotBlameTheProfileForAFluctuationThatEmptiesTheGrid) {
  const std::string said =
      warnings_of({R"(plasma.fluctuations=[{"type": "formula", "relative": "-5"}])"});
  EXPECT_SAYS(said, "percent");
  EXPECT_EQ(said.find("plasma.density_m3"), std::string::npos) << said;
  EXPECT_SAYS(warnings_of({"plasma.density_m3=1e20*max(x-2,0)"}), "is zero on the whole grid");
}

TEST(Messages, TheAdviceOnASnapshotOutsideTheRunWorks) {
  const auto refusal = [](const std::string& time, std::vector<std::string> more) {
    more.insert(more.begin(), {"source.type=fmcw", "source.sweep_time_s=1e-7",
                               "output.snapshots=[" + time + "]"});
    return refusal_of(plain_ramp, more);
  };
  EXPECT_SAYS(refusal("-1e-6", {}), "give a later time");
  EXPECT_SAYS(refusal("2e-7", {}), "raise source.sweep_time_s");
  EXPECT_EQ(refusal("2e-7", {"source.sweep_time_s=2e-7"}), "");
  EXPECT_SAYS(refusal("8e-8", {"duration_s=5e-8"}), "raise duration_s");
  EXPECT_EQ(refusal("8e-8", {"duration_s=8e-8"}), "");
  EXPECT_SAYS(refusal("2e-7", {"duration_s=5e-8"}), "source.sweep_time_s and duration_s");
}

TEST(Messages, FindsAFineFluctuationThatStartsLate) {
  EXPECT_SAYS(
      refusal_of(plain_ramp, {"duration_s=1e-8", R"j(plasma.fluctuations=[{"type": "formula",
                                   "relative": "0.01 * sin(3e4 * x) * (t > 9.99e-9)"}])j"}),
      "too fine");
}

TEST(Messages, FindsALimitBeforeItProbesTheFluctuations) {
  // Probing would refuse this term as too fine.
  EXPECT_SAYS(refusal_of(plain_ramp, {"duration_s=1", R"j(plasma.fluctuations=[{"type": "formula",
                                   "relative": "0.01 * sin(3e4 * x - t)"}])j"}),
              "steps, and the limit is");
}

TEST(Messages, TheSweepTimeAdvisedIsLongEnough) {
  const std::string refusal =
      refusal_of(plain_ramp, {"source.type=fmcw", "source.sweep_time_s=1e-10"});
  ASSERT_TRUE(refusal.starts_with("source.sweep_time_s")) << refusal;
  const std::string advised = refusal.substr(refusal.rfind(' ') + 1);
  EXPECT_EQ(refusal_of(plain_ramp, {"source.type=fmcw", "source.sweep_time_s=" + advised}), "");
}

TEST(Messages, TheAutomaticSampleRateOfAChirpPassesItsBeats) {
  const auto chirp = [](const std::string& sweep_time, std::vector<std::string> more) {
    more.insert(more.begin(), {"source.type=fmcw", "source.sweep_time_s=" + sweep_time});
    return plan_of(plain_ramp, more);
  };
  // The delays of up to 2 ns beat at 32 MHz, so 500 samples in the chirp are enough.
  EXPECT_EQ(chirp("1e-6", {}).timeline.sample_rate, 5e8);

  // On a plateau just under its cutoff, the wave is late, and the rate passes twice its beat.
  const Plan slow = chirp("1e-6", {"plasma.density_m3=1.984e19+2.5e20*max(x-0.2,0)"});
  EXPECT_GT(0.3 * slow.timeline.sample_rate, 2 * 1.6e16 * slow.preview.rays.front().delay);
  EXPECT_EQ(slow.timeline.sample_rate, 1e10);

  // Here the beats need more than 20 GHz, the highest round rate below the band.
  const Plan fast = chirp("5e-9", {});
  EXPECT_EQ(fast.timeline.sample_rate, 40e9);
  EXPECT_EQ(lines_of(fast.warnings), "");
}

TEST(Polarization, LaunchesTheModeNamedInAReversedOrPitchedField) {
  for (const std::string mode : {"O", "X"}) {
    const auto reflection_in = [&](const std::string& field) {
      const Plan plan =
          plan_of(plain_ramp, {"plasma.magnetic_field_T=" + field, "source.polarization=" + mode});
      EXPECT_EQ(plan.problem.equations, mode == "O" ? Equations::o_mode : Equations::x_mode);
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
