#pragma once
// What a solver is asked to run on, and what the processor offers.

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "solver/core/errors.hpp"

namespace yeecho {

enum class BackendKind { automatic, cuda, cpu, reference };
/// `automatic` is double, unless a solver finds that single precision keeps the tolerance.
enum class Precision { double_precision, single_precision, automatic };

/// "double", "single" or "auto".
std::string name_of(Precision precision);

struct BackendRequest {
  BackendKind kind = BackendKind::automatic;
  Precision precision = Precision::automatic;
  std::optional<int> threads = {};  ///< For each run on the CPU. By default usable_cores().
  std::optional<int> device = {};   ///< Naming a GPU asks for it: `automatic` will not use the CPU.
};

/// Throws InputError for a request that contradicts itself.
void check_request(const BackendRequest& request);

template <class Backend>
struct Choice {
  std::unique_ptr<Backend> backend;
  std::string reason;  ///< Why `automatic` chose it; empty if it was asked for.
};

/// Makes a solver's backend for the CPU or a GPU. A GPU has passed `self_test(backend)` before it
/// is returned. Throws RunError if the GPU that was asked for cannot be used.
template <class Backend, class MakeCpu, class MakeGpu>
Choice<Backend> choose_device(const BackendRequest& request, const MakeCpu& cpu,
                              const MakeGpu& gpu) {
  check_request(request);
  if (request.kind == BackendKind::cpu) return {cpu(), ""};
  const bool asked_for = request.kind == BackendKind::cuda || request.device;
  std::unique_ptr<Backend> backend;
  try {
    backend = gpu();
  } catch (const RunError& error) {
    if (!asked_for) return {cpu(), error.what()};
    throw RunError("cannot use a GPU", std::string(error.what()) + ". --backend cpu needs none");
  }
  self_test(*backend);
  return {std::move(backend), asked_for ? "" : "a GPU is there and passed its self-test"};
}

/// Throws RunError.
[[noreturn]] void fail_self_test(const std::string& device, double found, double expected);

/// Why a build without CUDA uses no GPU. It advises another build only if the machine has one.
std::string built_without_cuda(const std::filesystem::path& devices = "/dev");

/// The cores that this process may use: the fewest of its affinity, Slurm's cores for a task, and
/// the quota of its control group.
int usable_cores();

/// The bytes of this machine's memory.
double host_memory();

/// The cores that the control groups' quotas pay for, rounded up; none if there is no quota.
std::optional<int> cores_in_quota(const std::filesystem::path& membership = "/proc/self/cgroup",
                                  const std::filesystem::path& groups = "/sys/fs/cgroup");

/// A set of vector instructions, for which the inner loops are compiled.
enum class VectorPath { portable, avx2, avx512 };

/// The paths that this processor can run, the fastest last.
std::vector<VectorPath> usable_vector_paths();
VectorPath widest_vector_path();
std::string name_of(VectorPath path);

}  // namespace yeecho
