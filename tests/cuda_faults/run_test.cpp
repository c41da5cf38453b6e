// Each CUDA call of a whole `yeecho run` fails in its turn.

#include <fmt/format.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <iterator>

#include "app/cli/commands.hpp"
#include "io/hdf5/reader.hpp"
#include "tests/cuda_faults/failing_cuda.hpp"
#include "tests/support/runs.hpp"

namespace yeecho::tests {
namespace {

namespace fs = std::filesystem;

class FailingCall : public testing::Test {
 protected:
  void SetUp() override {
    failing_cuda = {};
    if (const std::string reason = why_no_gpu(); !reason.empty()) GTEST_SKIP() << reason;
    fs::create_directory(folder_);
    std::ofstream(folder_ / "case.json") << R"({
      "grid": {"length_m": 0.03, "cells": 601}, "duration_s": 5e-10,
      "plasma": {"density_m3": "3e21 * x", "magnetic_field_T": {"x": 0.1, "z": 1},
                 "displacement_m": "10 * t"},
      "source": {"type": "pulse", "band_hz": [40e9, 60e9]}, "output": {"snapshots": 2}})";
    std::ofstream(output()) << "older";
  }
  void TearDown() override { fs::remove_all(folder_); }

  /// The message of the failure, which `main` turns into exit status 1. Empty if the run ends well.
  [[nodiscard]] std::string run_with(const FailingCuda& fault,
                                     const std::vector<std::string>& overrides = {}) const {
    failing_cuda = fault;
    RunOptions options{{folder_ / "case.json", overrides, {}}, {output(), true}};
    options.input.backend.kind = BackendKind::cuda;
    try {
      EXPECT_EQ(run_command(options, Console(true)), Exit::done);
    } catch (const RunError& error) {
      return error.what();
    }
    return "";
  }

  void expect_nothing_left() const {
    EXPECT_EQ(failing_cuda.held, 0);
    EXPECT_EQ(std::distance(fs::directory_iterator(folder_), {}), 2);
    EXPECT_EQ(fs::file_size(output()), std::string("older").size());
  }

  /// Fails every `stride`th call in turn, and then lets the command end well. Returns about how
  /// many calls it makes.
  template <class Command>
  [[nodiscard]] int fail_in_turn(int stride, const Command& command) const {
    int call = 1;
    for (; !HasFailure(); call += stride) {
      failing_cuda = {.failing_call = call};
      std::string message;
      try {
        EXPECT_EQ(command(), Exit::done) << call;
      } catch (const RunError& error) {
        message = error.what();
      }
      EXPECT_EQ(failing_cuda.held, 0) << call;
      if (failing_cuda.calls < call) break;
      EXPECT_SAYS(message, "cudaErrorUnknown") << call;
      EXPECT_EQ(fs::file_size(output()), std::string("older").size()) << call;
    }
    EXPECT_GT(fs::file_size(output()), 10000U);
    return call;
  }

  [[nodiscard]] fs::path output() const { return folder_ / "result.h5"; }

 private:
  fs::path folder_ = fs::path(testing::TempDir()) / ("yeecho-" + std::to_string(getpid()));
};

TEST_F(FailingCall, EndsTheRunWithAMessageAndLeavesNothing) {
  int call = 1;
  for (;; ++call) {
    SCOPED_TRACE(call);
    const std::string message = run_with({.failing_call = call});
    if (failing_cuda.calls < call) break;
    EXPECT_SAYS(message, "cudaErrorUnknown");
    expect_nothing_left();
    if (HasFailure()) return;
  }
  std::printf("%d calls failed in turn\n", call - 1);
  EXPECT_GT(call, 100);
  EXPECT_EQ(failing_cuda.held, 0);
  EXPECT_GT(fs::file_size(output()), 10000U);
}

TEST_F(FailingCall, EndsARunThatIsCheckedByASecondOne) {
  // The calls are those of the test above again, so only some fail in turn.
  constexpr int stride = 41;
  int call = 1;
  for (;; call += stride) {
    SCOPED_TRACE(call);
    const std::string message = run_with({.failing_call = call}, {"plasma.displacement_m=1e5 * t"});
    if (failing_cuda.calls < call) break;
    EXPECT_SAYS(message, "cudaErrorUnknown");
    expect_nothing_left();
    if (HasFailure()) return;
  }
  EXPECT_EQ(Reader(output()).text_attribute("/", "verified_on"), "finer grid");
}

TEST_F(FailingCall, NeverLetsTheFrequencyDomainSolverEndWell) {
  RunOptions options{{output().parent_path() / "case.json", {"solver=frequency"}, {}},
                     {output(), true}};
  options.input.backend = {BackendKind::cuda, Precision::double_precision, 1, {}};
  const auto run = [&] {
    const Exit exit = run_command(options, Console(true));
    // Once it has begun, this solver keeps a partial result, with the reason.
    if (exit == Exit::failed)
      throw RunError(Reader(partial_name(output())).text_attribute("/", "failure").value_or(""));
    return exit;
  };
  EXPECT_GT(fail_in_turn(1, run), 50);
}

TEST_F(FailingCall, NeverLetsARunInTimeSegmentsEndWell) {
  RunOptions options{{output().parent_path() / "case.json",
                      {R"(source={"type": "cw", "frequency_hz": 5e10})", "time_segments=2",
                       "duration_s=1e-9", "output.sample_rate_hz=5e9", "grid.cells=201"},
                      {BackendKind::cuda, Precision::double_precision, 1, {}}},
                     {output(), true}};
  const auto run_afresh = [&] {
    fs::remove_all(output().string() + ".parts");  // A resumed run would leave calls out.
    return run_command(options, Console(true));
  };
  EXPECT_GT(fail_in_turn(1, run_afresh), 100);
}

TEST_F(FailingCall, NeverLetsASweepThatIsCheckedOnTheGpuEndWell) {
  const auto sweep = [&](int seeds) {
    RunOptions options;
    options.input = {
        output().parent_path() / "case.json",
        {"plasma.displacement_m=null", "output.snapshots=0", "output.frequencies_hz=[5e10]",
         R"(plasma.fluctuations=[{"type": "turbulence", "rms": 0.01, "correlation_length_m": 0.01}])",
         fmt::format(
             R"(sweep={{"plasma.fluctuations.0.seed": {{"from": 1, "to": {0}, "count": {0}}}}})",
             seeds)},
        {BackendKind::cuda, Precision::double_precision, 1, {}}};
    options.output = {output(), true};
    return sweep_command(options, Console(true));
  };
  const int calls = fail_in_turn(1, [&] { return sweep(32); });

  // With one seed fewer, the CPU checks. So the frequency-domain solver's calls were among those.
  failing_cuda = {};
  EXPECT_EQ(sweep(31), Exit::done);
  EXPECT_GT(calls, failing_cuda.calls + 50);
}

TEST_F(FailingCall, NeverLetsTwoDimensionsEndWell) {
  RunOptions options{{output().parent_path() / "case.json",
                      {"solver=fdtd2d", "plasma.displacement_m=null",
                       "plasma.density_m3=1e23 * max(x - 0.01, 0)^2",
                       R"(source={"type": "cw", "frequency_hz": 3e10, "waist_m": 0.015})",
                       "output.wave=true", "duration_s=1e-6", "grid.phase_tolerance_rad=0.1"},
                      {BackendKind::cuda, Precision::automatic, 1, {}}},
                     {output(), true}};
  const auto run = [&] {
    const Exit exit = run_command(options, Console(true));
    if (exit == Exit::failed)
      throw RunError(Reader(partial_name(output())).text_attribute("/", "failure").value_or(""));
    return exit;
  };
  // Nearly all calls start the same kernel. The stride is odd, so it meets every kind of call.
  EXPECT_GT(fail_in_turn(7, run), 1000);
}

TEST_F(FailingCall, NamesItsCause) {
  EXPECT_SAYS(run_with({1, cudaErrorNoDevice}), "no GPU is visible");
  EXPECT_SAYS(run_with({1, cudaErrorInsufficientDriver}), "too old for this build");
  EXPECT_SAYS(run_with({5, cudaErrorNoKernelImageForDevice}), "-DCMAKE_CUDA_ARCHITECTURES=");
  EXPECT_SAYS(run_with({20, cudaErrorMemoryAllocation}), "is out of memory");
  expect_nothing_left();
}

}  // namespace
}  // namespace yeecho::tests
