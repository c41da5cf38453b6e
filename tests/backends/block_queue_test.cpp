#include "solver/fdtd/backends/block_queue.hpp"

#include <gtest/gtest.h>

#include <atomic>
#include <latch>
#include <thread>

namespace yeecho::fdtd {
namespace {

struct CountedBlock {
  int key = 0;
  double load = 0;
  std::atomic<int>* steps = nullptr;
};
using Launched = std::vector<const CountedBlock*>;

TEST(BlockQueue, StepsEveryBlockOnceInLaunchesThatFit) {
  BlockQueue<CountedBlock> queue;
  const auto launch = [](const Launched& blocks, const std::function<void()>& stepped) {
    double load = 0;
    for (const CountedBlock* block : blocks) {
      EXPECT_EQ(block->key, blocks.front()->key);
      load += block->load;
    }
    EXPECT_LE(load, 1);
    stepped();
    for (const CountedBlock* block : blocks) ++*block->steps;
  };
  std::vector<std::jthread> threads(5);
  for (int thread = 0; thread < std::ssize(threads); ++thread) {
    threads[thread] = std::jthread([&, thread] {
      for (int count = 12; count > 0; --count) {
        std::atomic<int> steps = 0;
        const std::vector<CountedBlock> blocks(count, {thread % 2, 0.125, &steps});
        queue.step(queue.next_ticket(), blocks, launch);
        EXPECT_EQ(steps, count);
      }
    });
  }
}

TEST(BlockQueue, FillsALaunchFromSeveralBatchesWhileTheDeviceIsBusy) {
  BlockQueue<CountedBlock> queue;
  std::latch is_busy(1);
  std::latch is_filled(1);
  const std::jthread first([&] {
    queue.step(queue.next_ticket(), std::vector<CountedBlock>(1, {0, 0.25}),
               [&](const Launched&, const auto&) {
                 is_busy.count_down();
                 is_filled.wait();
               });
  });
  is_busy.wait();
  const auto half_a_launch = [&] {
    queue.step(queue.next_ticket(), std::vector<CountedBlock>(2, {0, 0.25}),
               [&](const Launched& blocks, const auto&) {
                 EXPECT_EQ(blocks.size(), 4U);
                 is_filled.count_down();
               });
  };
  const std::jthread second(half_a_launch);
  half_a_launch();
}

TEST(BlockQueue, AFailedLaunchFailsItsBatchAndLeavesTheQueueUsable) {
  BlockQueue<CountedBlock> queue;
  const std::vector<CountedBlock> blocks(5, {0, 0.5});
  EXPECT_THROW(queue.step(queue.next_ticket(), blocks,
                          [](const Launched&, const auto&) { throw std::runtime_error("failed"); }),
               std::runtime_error);
  std::size_t stepped = 0;
  queue.step(queue.next_ticket(), blocks,
             [&](const Launched& some, const auto&) { stepped += some.size(); });
  EXPECT_EQ(stepped, blocks.size());
}

}  // namespace
}  // namespace yeecho::fdtd
