#include "solver/core/hardware.hpp"

#include <gtest/gtest.h>
#include <unistd.h>

#include <fstream>

namespace yeecho {
namespace {

TEST(CoresInQuota, IsTheLeastOfAGroupAndThoseAboveIt) {
  namespace fs = std::filesystem;
  const fs::path root =
      fs::path(testing::TempDir()) / ("yeecho-groups-" + std::to_string(::getpid()));
  const auto write = [&](const fs::path& name, const char* text) {
    fs::create_directories((root / name).parent_path());
    std::ofstream(root / name) << text;
  };
  const auto cores = [&](const char* membership) {
    write("membership", membership);
    return cores_in_quota(root / "membership", root);
  };
  write("free/cpu.max", "max 100000\n");
  write("job/cpu.max", "250000 100000\n");
  write("job/step/cpu.max", "800000 100000\n");
  write("cpu,cpuacct/cpu.cfs_quota_us", "50000\n");
  write("cpu,cpuacct/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(cores("0::/free\n"), std::nullopt);
  EXPECT_EQ(cores("0::/job/step\n"), 3);
  // A container sees its own group as the root.
  EXPECT_EQ(cores("4:memory:/a\n3:cpu,cpuacct:/docker/1\n0::/\n"), 1);
  fs::remove_all(root);
}

TEST(Hardware, ABuildWithoutCudaAdvisesAnotherOnlyIfThereIsAGpu) {
  namespace fs = std::filesystem;
  const fs::path devices = fs::path(testing::TempDir()) / ("devices-" + std::to_string(getpid()));
  fs::create_directories(devices);
  EXPECT_EQ(built_without_cuda(devices), "this machine has no NVIDIA GPU");
  std::ofstream(devices / "nvidiactl").put('0');
  EXPECT_NE(built_without_cuda(devices).find("build again"), std::string::npos);
  fs::remove_all(devices);
}

}  // namespace
}  // namespace yeecho
