#include "solver/fdtd/backends/choose.hpp"

#include <fmt/format.h>

#include "solver/core/errors.hpp"
#include "solver/fdtd/backends/cpu/cpu_backend.hpp"
#include "solver/fdtd/backends/cuda/cuda_backend.hpp"
#include "solver/fdtd/backends/reference/reference_backend.hpp"

namespace yeecho::fdtd {

Choice<Backend> choose_backend(const BackendRequest& request) {
  if (request.kind == BackendKind::reference) {
    check_request(request);
    return {make_reference_backend(), ""};
  }
  const int threads = request.threads.value_or(usable_cores());
  const Precision precision =
      request.precision == Precision::automatic ? Precision::double_precision : request.precision;
  return choose_device<Backend>(
      request, [&] { return make_cpu_backend({.precision = precision, .threads = threads}); },
      [&] {
        return make_cuda_backend({.precision = precision, .device = request.device.value_or(0)});
      });
}

std::vector<std::string> describe_devices() {
  std::vector<std::string> lines = describe_gpus();
  lines.push_back(
      fmt::format("CPU: {}, usable cores: {}", make_cpu_backend({})->device(), usable_cores()));
  return lines;
}

}  // namespace yeecho::fdtd
