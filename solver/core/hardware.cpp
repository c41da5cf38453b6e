#include "solver/core/hardware.hpp"

#include <fmt/format.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <thread>

namespace yeecho {

std::string name_of(Precision precision) {
  if (precision == Precision::automatic) return "auto";
  return precision == Precision::single_precision ? "single" : "double";
}

void check_request(const BackendRequest& request) {
  if (request.threads && *request.threads < 1) {
    throw InputError("--threads", fmt::format("{} is too few; give 1 or more", *request.threads));
  }
  if (request.device && *request.device < 0) {
    throw InputError("--device",
                     fmt::format("{} is no GPU; they are numbered from 0", *request.device));
  }
  if (request.device &&
      (request.kind == BackendKind::cpu || request.kind == BackendKind::reference)) {
    throw InputError(
        "--device", "names a GPU, which this backend does not use; drop it, or use --backend cuda");
  }
  if (request.kind == BackendKind::reference && request.precision == Precision::single_precision) {
    throw InputError("--precision",
                     "the reference backend is double only; for single, use --backend cpu or cuda");
  }
}

void fail_self_test(const std::string& device, double found, double expected) {
  throw RunError(
      fmt::format("{} failed its self-test: it computed {} where the CPU has {}; use --backend "
                  "cpu, or another GPU with --device",
                  device, found, expected));
}

std::string built_without_cuda(const std::filesystem::path& devices) {
  std::error_code ignored;
  // The second is the GPU of the Windows Subsystem for Linux.
  if (!exists(devices / "nvidiactl", ignored) && !exists(devices / "dxg", ignored))
    return "this machine has no NVIDIA GPU";
  return "this build has no CUDA; to use a GPU, build again with nvcc on the PATH and "
         "-DYEECHO_CUDA=ON";
}

// A line is "0::/group" in version 2 of control groups, and "3:cpu,cpuacct:/group" in version 1.
// A group's quota also binds the groups below it.
std::optional<int> cores_in_quota(const std::filesystem::path& membership,
                                  const std::filesystem::path& groups) {
  double cores = INFINITY;
  std::ifstream lines(membership);
  for (std::string number, controllers, group; std::getline(lines, number, ':') &&
                                               std::getline(lines, controllers, ':') &&
                                               std::getline(lines, group);) {
    std::filesystem::path folder = groups / controllers;
    for (const std::filesystem::path& name : std::filesystem::path("." + group)) {
      folder /= name;
      double quota = 0;
      double period = 0;
      if (controllers.empty()) {
        std::ifstream(folder / "cpu.max") >> quota >> period;
      } else {
        std::ifstream(folder / "cpu.cfs_quota_us") >> quota;
        std::ifstream(folder / "cpu.cfs_period_us") >> period;
      }
      if (quota > 0 && period > 0) cores = std::min(cores, std::ceil(quota / period));
    }
  }
  return cores < CPU_SETSIZE ? std::optional(static_cast<int>(cores)) : std::nullopt;
}

int usable_cores() {
  cpu_set_t allowed;
  int cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                  ? CPU_COUNT(&allowed)
                  : static_cast<int>(std::max(1U, std::thread::hardware_concurrency()));
  if (const char* granted = std::getenv("SLURM_CPUS_PER_TASK")) {
    int count = 0;
    if (std::istringstream(granted) >> count && count > 0) cores = std::min(cores, count);
  }
  static const std::optional<int> quota = cores_in_quota();
  return std::min(cores, quota.value_or(cores));
}

double host_memory() {
  return static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
}

std::vector<VectorPath> usable_vector_paths() {
  std::vector<VectorPath> paths{VectorPath::portable};
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    paths.push_back(VectorPath::avx2);
    if (__builtin_cpu_supports("avx512f")) paths.push_back(VectorPath::avx512);
  }
#endif
  return paths;
}

VectorPath widest_vector_path() {
  static const VectorPath widest = usable_vector_paths().back();
  return widest;
}

std::string name_of(VectorPath path) {
  return path == VectorPath::avx512 ? "AVX-512" : path == VectorPath::avx2 ? "AVX2" : "portable";
}

}  // namespace yeecho
