#include <thread>

#include "solver/fdtd/backends/cpu/cpu_backend.hpp"
#include "solver/fdtd/backends/cuda/cuda_backend.hpp"
#include "tests/support/random_problems.hpp"
#include "tests/support/runs.hpp"

namespace yeecho::tests {
namespace {

class Cuda : public testing::Test {
 protected:
  void SetUp() override {
    if (const std::string reason = why_no_gpu(); !reason.empty()) GTEST_SKIP() << reason;
  }

  /// Over so few steps, rounding errors reach 1e-14 in double. A wrong index gives errors near 1.
  static void expect_equal_to(const Backend& other, const Backend& gpu,
                              std::span<const Trial> trials, double tolerance = 1e-10) {
    const auto found = outcomes(gpu, trials);
    const auto expected = outcomes(other, trials);
    for (std::size_t k = 0; k < trials.size(); ++k) {
      EXPECT_LT(relative_difference(found[k], expected[k]), tolerance)
          << trials[k].problem.cells << " cells, trial " << k;
    }
  }
};

TEST_F(Cuda, EqualsTheReferenceAndCpuBackends) {
  Dice dice(1);
  const std::vector<Trial> trials = random_batch(dice, 24, 3000);
  expect_equal_to(*backend_of(BackendKind::reference), *make_cuda_backend({}), trials);
  expect_equal_to(*make_cpu_backend({}), *make_cuda_backend({}), trials);
  // Over so few steps, rounding errors reach 1e-5 in single precision.
  expect_equal_to(*make_cpu_backend({}),
                  *make_cuda_backend({.precision = Precision::single_precision}), trials, 1e-3);
}

TEST_F(Cuda, StepsSizesThatAreTinyPrimeOrOneOffATile) {
  Dice dice(2);
  std::vector<Trial> trials;
  for (const Equations equations : {Equations::o_mode, Equations::x_mode, Equations::full}) {
    for (const int cells : {2, 3, 5, 255, 256, 257, 1009, 21203})
      trials.push_back(random_trial(dice, equations, cells, 0, 70));
    // Where the first two tiles end with 4 warps, a halo of 32, and 2 or 3 nodes to a thread.
    for (const int end : {193, 385, 289, 609}) {
      for (const int off : {-1, 0, 1})
        trials.push_back(random_trial(dice, equations, end + off, 0, 70));
    }
  }
  expect_equal_to(*make_cpu_backend({}),
                  *make_cuda_backend({.shape = cuda::TileShape{0, 4, 32, true}}), trials);
}

TEST_F(Cuda, NoBitDependsOnTilesStepBlocksOrTheBatch) {
  for (unsigned seed = 1; seed <= 8; ++seed) {
    Dice dice(seed);
    const Precision precision =
        seed % 2 ? Precision::double_precision : Precision::single_precision;
    const std::vector<Trial> trials = random_batch(dice, dice.between(1, 8), 9000);
    const auto fastest = make_cuda_backend({.precision = precision});
    std::vector<std::vector<double>> alone;
    alone.reserve(trials.size());
    for (const Trial& trial : trials) alone.push_back(outcomes(*fastest, {&trial, 1})[0]);
    for (const int kernel : {0, 1, 2}) {
      for (const bool resident : {true, false}) {
        const cuda::TileShape shape{kernel, dice.between(4, 8),
                                    2 * dice.between(4, kernel == 2 ? 20 : 40), resident};
        EXPECT_TRUE(outcomes(*make_cuda_backend({.precision = precision, .shape = shape}), trials,
                             seed) == alone)
            << "seed " << seed << ", kernel " << kernel << ", resident " << resident;
      }
    }
  }
}

TEST_F(Cuda, ThreadsShareOneDevice) {
  Dice dice(3);
  const std::vector<Trial> trials = random_batch(dice, 12, 20000);
  const auto backend = make_cuda_backend({});
  const auto expected = outcomes(*backend, trials);
  std::vector<std::jthread> threads;
  for (unsigned seed = 1; seed <= 4; ++seed) {
    threads.emplace_back([&, seed] { EXPECT_TRUE(outcomes(*backend, trials, seed) == expected); });
  }
}

TEST_F(Cuda, BatchesOfOtherAgesShareLaunchesAndKeepTheirBits) {
  // The filter's intervals are shorter and longer than a shared block.
  Dice dice(7);
  std::vector<Trial> trials;
  for (const std::int64_t interval : {512, 4096, 8192, 16384}) {
    for (const Equations equations : {Equations::x_mode, Equations::full}) {
      trials.push_back(random_trial(dice, equations, 300, 40, 4 * shared_step_block));
      trials.back().problem.filter_interval = interval;
    }
  }
  const auto backend = make_cuda_backend({});
  std::vector<std::vector<double>> alone;
  alone.reserve(trials.size());
  for (const Trial& trial : trials) alone.push_back(outcomes(*backend, {&trial, 1})[0]);
  std::vector<std::jthread> threads(3);
  for (std::jthread& thread : threads) {
    thread = std::jthread(
        [&] { EXPECT_TRUE(outcomes(*backend, trials, 0, shared_step_block) == alone); });
  }
}

TEST_F(Cuda, ThreadsWithHalfTheRegistersGiveTheSameBits) {
  Dice dice(8);
  constexpr Precision precision = Precision::single_precision;
  const std::vector<Trial> trials = random_batch(dice, 12, 9000);
  const cuda::TileShape half{3, 8, 48, true};
  EXPECT_TRUE(outcomes(*make_cuda_backend({.precision = precision, .shape = half}), trials) ==
              outcomes(*make_cuda_backend({.precision = precision}), trials));
}

TEST_F(Cuda, SplitsABatchThatIsTooLargeAndRefusesSuchACase) {
  const std::string config =
      R"({"grid": {"length_m": 0.05, "cells": 2001}, "plasma": {"density_m3": "2e21 * x"},
    "source": {"type": "pulse", "band_hz": [40e9, 60e9]}, "output": {"snapshots": 0}})";
  const auto small = make_cuda_backend({.memory_limit = 3'000'000});
  const std::vector<Plan> plans(5, plan_of(config));
  const Problem* const problems[] = {&plans[0].problem, &plans[1].problem, &plans[2].problem};
  EXPECT_EQ(small->room_for(problems), 2U);
  const std::vector<Complex> expected = run(plans[0], *make_cuda_backend({})).reflection->co;
  for (const Result& result : simulate(tasks_of(plans), *small))
    EXPECT_EQ(result.reflection.value().co, expected);

  try {
    run(plan_of(config, {"grid.cells=50000"}), *small);
    ADD_FAILURE() << "it was not refused";
  } catch (const InputError& error) {
    const std::string message = error.what();
    const Plan fitting = plan_of(
        config,
        {"grid.cells=" + std::to_string(std::stoi(message.substr(message.find("at most") + 8)))});
    const Problem* const one[] = {&fitting.problem};
    EXPECT_EQ(small->room_for(one), 1U);
  }
}

// Too long to run under compute-sanitizer.
using CudaAtLength = Cuda;

TEST_F(CudaAtLength, FillsTheDeviceInSeveralLaunches) {
  Dice dice(4);
  std::vector<Trial> trials;
  trials.reserve(90);
  for (int k = 0; k < 90; ++k)
    trials.push_back(random_trial(dice, static_cast<Equations>(k % 3), 21203, 900, 300));
  expect_equal_to(*make_cpu_backend({.threads = usable_cores()}), *make_cuda_backend({}), trials);
}

TEST_F(CudaAtLength, StepsTenMillionCells) {
  Dice dice(5);
  const std::vector<Trial> trials{random_trial(dice, Equations::full, 10'000'000, 1000, 300)};
  expect_equal_to(*make_cpu_backend({.threads = usable_cores()}), *make_cuda_backend({}), trials);
}

TEST_F(CudaAtLength, TheHaloExchangeHoldsOverTenMillionSteps) {
  // The plasma is lossless, so one stale value would still show at the end. The tiles that are
  // relaunched for comparison use no halo exchange.
  Dice dice(6);
  for (const Equations equations : {Equations::o_mode, Equations::full}) {
    std::vector<Trial> trials{random_trial(dice, equations, 21203, 0, 10'000'000)};
    trials[0].problem.nu_dt.clear();
    trials[0].problem.filter_interval = 0;
    const auto resident = outcomes(*make_cuda_backend({}), trials);
    EXPECT_EQ(
        relative_difference(
            resident[0],
            outcomes(*make_cuda_backend({.shape = cuda::TileShape{0, 8, 128, false}}), trials)[0]),
        0);
  }
}

}  // namespace
}  // namespace yeecho::tests
