#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "solver/backends/backend.hpp"

namespace yeecho {

enum class BackendKind { automatic, cuda, cpu, reference };

struct BackendRequest {
  BackendKind kind = BackendKind::automatic;
  Precision precision = Precision::double_precision;
  std::optional<int> threads;  ///< For each stepper of the cpu backend. By default usable_cores().
  std::optional<int> device;   ///< Naming a GPU asks for it: `automatic` will not use the CPU.
};

struct BackendChoice {
  std::unique_ptr<Backend> backend;
  std::string reason;  ///< Why `automatic` chose it; empty if it was asked for.
};

/// A GPU has passed its self-test before it is returned. Throws RunError if the one asked for
/// cannot be used, and InputError for a request that contradicts itself.
BackendChoice choose_backend(const BackendRequest& request);

/// The cores that the scheduler lets this process use.
int usable_cores();

/// One line for each GPU seen and whether this build can use it, then one for the CPU.
std::vector<std::string> describe_devices();

}  // namespace yeecho
