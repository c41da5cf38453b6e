// A run in time segments receives what the unbroken run does.

#include "tests/support/accuracy_cases.hpp"
#include "tests/support/runs.hpp"

namespace yeecho::tests {
namespace {

using Overrides = std::vector<std::string>;

YEECHO_TEST_ON(TimeSegments, BackendKind::cpu, BackendKind::cuda);

/// The promise in docs/physics.md.
constexpr double promised = 3e-4;

constexpr const char* long_ramp = R"json({
  "grid": {"length_m": 0.12, "cells": 401}, "duration_s": 2e-7,
  "plasma": {"density_m3": "2e20 * max(x - 0.02, 0)"},
  "source": {"type": "cw", "frequency_hz": [24e9, 27e9, 30e9]}, "output": {"snapshots": 0}})json";
constexpr const char* chirp =
    R"(source={"type": "fmcw", "band_hz": [24e9, 32e9], "sweep_time_s": 2e-7})";
constexpr const char* sheared = R"(plasma.magnetic_field_T={"y": "0.1 - 1.5 * x", "z": "0.4 + x"})";

std::string turbulence(double rms) {
  return R"(plasma.fluctuations=[{"type": "turbulence", "correlation_length_m": 0.01, "seed": 2,
            "correlation_time_s": 2e-6, "velocity_m_per_s": 2000, "rms": )" +
         std::to_string(rms) + "}]";
}

Overrides with(Overrides overrides, const std::string& more) {
  overrides.push_back(more);
  return overrides;
}

double largest_distance(const Result& first, const Result& second) {
  const Reception& a = first.reception.value();
  const Reception& b = second.reception.value();
  double worst = 0;
  for (std::size_t channel = 0; channel < a.channels.size(); ++channel) {
    const Channel& own = a.channels[channel];
    const Channel& other = b.channels.at(channel);
    for (std::size_t k = 0; k < a.time.size(); ++k)
      worst =
          std::max(worst, distance({own.co[k], own.cross[k]}, {other.co.at(k), other.cross.at(k)}));
  }
  return worst;
}

void expect_as_unbroken(BackendKind kind, const std::string& config, const Overrides& overrides,
                        int segments = 7) {
  const auto backend = backend_of(kind);
  const Result whole = run_unchecked(plan_of(config, with(overrides, "time_segments=1")), *backend);
  const Result cut = run_unchecked(
      plan_of(config, with(overrides, "time_segments=" + std::to_string(segments))), *backend);
  EXPECT_EQ(whole.time_segments, 1);
  EXPECT_EQ(cut.time_segments, segments);
  EXPECT_EQ(cut.steps, whole.steps);
  EXPECT_EQ(cut.reception.value().time, whole.reception.value().time);
  EXPECT_LT(largest_distance(whole, cut), promised);
}

TEST_P(TimeSegments, StaticComb) { expect_as_unbroken(GetParam(), long_ramp, {}); }

TEST_P(TimeSegments, StaticChirp) { expect_as_unbroken(GetParam(), long_ramp, {chirp}); }

TEST_P(TimeSegments, MovingComb) { expect_as_unbroken(GetParam(), long_ramp, {turbulence(0.01)}); }

TEST_P(TimeSegments, StrongTurbulence) {
  expect_as_unbroken(GetParam(), long_ramp, {turbulence(0.15)});
}

TEST_P(TimeSegments, MovingChirpInAShearedField) {
  expect_as_unbroken(GetParam(), long_ramp,
                     {chirp, "source.polarization=X", sheared, turbulence(0.01)});
}

TEST_P(TimeSegments, AChirpInATokamakStepsOnlyTheNodesThatItReaches) {
  std::ostringstream job;
  job << std::ifstream(YEECHO_SOURCE_DIR "/tests/bench/jobs/tokamak_chirp.json").rdbuf();
  const Overrides small{"grid.cells=2001", "source.band_hz=[68e9, 72e9]",
                        "source.sweep_time_s=1e-7", "output.sample_rate_hz=1e9"};
  const Plan plan = plan_of(job.str(), with(small, "time_segments=7"));
  // At 72 GHz the X mode's cutoff lies in the pedestal, and the O mode has none.
  EXPECT_LT(cut_in_time(plan).problem_of(6).nodes(), plan.cells());
  expect_as_unbroken(GetParam(), job.str(), small);
}

TEST_P(TimeSegments, XModeCombWithCollisions) {
  expect_as_unbroken(GetParam(), long_ramp,
                     {"source.polarization=X", R"(plasma.magnetic_field_T={"z": 0.5})",
                      "plasma.collision_rate_per_s=1e8", "plasma.displacement_m=1e3 * t"});
}

TEST_P(TimeSegments, CavityBehindAHump) {
  expect_as_unbroken(GetParam(), accuracy_case("cavity"),
                     {R"(source={"type": "fmcw", "band_hz": [22e9, 35e9], "sweep_time_s": 4e-7})",
                      "grid.cells=801"},
                     16);
}

TEST_P(TimeSegments, RingingGap) {
  expect_as_unbroken(GetParam(), accuracy_case("ringing_gap"),
                     {R"(source={"type": "cw", "frequency_hz": [41e9, 45e9]})", "duration_s=4e-7",
                      "grid.cells=3001"},
                     8);
}

TEST_P(TimeSegments, GiveTheSnapshotsOfTheUnbrokenRun) {
  const auto snapshots_with = [](const char* segments) {
    std::vector<Snapshot> snapshots;
    run_unchecked(
        plan_of(long_ramp, {"output.snapshots=9", turbulence(0.01), segments}),
        *backend_of(GetParam()),
        {[&](std::size_t, const Snapshot& snapshot) { snapshots.push_back(snapshot); }, {}});
    return snapshots;
  };
  const std::vector<Snapshot> whole = snapshots_with("time_segments=1");
  const std::vector<Snapshot> cut = snapshots_with("time_segments=8");
  ASSERT_EQ(cut.size(), 9U);
  for (std::size_t k = 0; k < cut.size(); ++k) {
    EXPECT_EQ(cut[k].time, whole.at(k).time);
    // Each of the three tones has a standing wave that peaks at about 3 V/m.
    for (std::size_t node = 0; node < whole[k].e[2].size(); ++node)
      ASSERT_NEAR(cut[k].e[2].at(node), whole[k].e[2][node], 9 * promised) << k << ' ' << node;
  }
}

TEST_P(TimeSegments, DoNotDependOnThreadsOrOnOtherCases) {
  const Overrides overrides{sheared, turbulence(0.02), "time_segments=5"};
  const std::vector plans{plan_of(long_ramp, {chirp, "time_segments=3"}),
                          plan_of(long_ramp, overrides)};
  const Result alone = run_unchecked(plans[1], *backend_of(GetParam()));
  const auto backend =
      choose_backend({GetParam(), Precision::double_precision, 2, std::nullopt}).backend;
  EXPECT_EQ(largest_distance(alone, step(tasks_of(plans), *backend, {}, 2).at(1)), 0);
}

TEST_P(TimeSegments, CountTheUpdatesThatTheyStep) {
  const Plan plan = plan_of(long_ramp, {"time_segments=4", "output.snapshots=1"});
  const Result result = run_unchecked(plan, *backend_of(GetParam()));
  const auto unbroken = static_cast<std::int64_t>(plan.cells()) * result.steps;
  EXPECT_GT(result.stepped_updates, unbroken);  // Each segment has a tail.
  EXPECT_LT(result.stepped_updates, 2 * unbroken);
}

TEST(OneTimeSegment, GivesAChannelThatDoesNotDependOnItsNeighbour) {
  // On this coarse grid the upper-hybrid filter makes strong lines, far outside the band.
  const auto lowest_beside = [](const std::string& highest) {
    const Plan plan = plan_of(accuracy_case("comb_channels"),
                              {"source.frequency_hz=[18.7e9, 19.4e9, 21.4e9, " + highest + "]"});
    return run_unchecked(plan, *backend_of(BackendKind::cpu)).reception.value().channels[0].co[5];
  };
  EXPECT_LT(std::abs(lowest_beside("23.45e9") - lowest_beside("26e9")), promised);
}

TEST(TimeSegmentsThatFail, KeepTheSamplesUpToTheGap) {
  const std::string broken = "plasma.displacement_m=1e3 * t + 0 * sqrt(abs(t - 1.21e-7) - 5e-10)";
  const auto backend = backend_of(BackendKind::cpu);
  const Plan plan = plan_of(long_ramp, {broken, "time_segments=8"});
  const Result partial = step(tasks_of({&plan, 1}), *backend).front();
  ASSERT_EQ(partial.status, Status::failed);
  const std::vector<double>& time = partial.reception.value().time;
  ASSERT_FALSE(time.empty());
  EXPECT_EQ(time.front(), 0);
  EXPECT_GT(time.back(), 0.7e-7);  // The last block is lost, and what the filter needs of it.
  EXPECT_LT(time.back(), 1.21e-7);
  const Result whole =
      run_unchecked(plan_of(long_ramp, {"plasma.displacement_m=1e3 * t"}), *backend);
  EXPECT_LT(largest_distance(partial, whole), promised);
}

TEST(TimeSegmentsOfTheReference, AgreeWithThoseOfTheCpu) {
  const Plan plan =
      plan_of(long_ramp, {"duration_s=2e-8", sheared, turbulence(0.02), "time_segments=3"});
  // The backends differ only in their rounding.
  EXPECT_LT(largest_distance(run_unchecked(plan, *backend_of(BackendKind::reference)),
                             run_unchecked(plan, *backend_of(BackendKind::cpu))),
            1e-9);
}

}  // namespace
}  // namespace yeecho::tests
