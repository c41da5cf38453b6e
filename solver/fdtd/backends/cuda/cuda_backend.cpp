#include "solver/fdtd/backends/cuda/cuda_backend.hpp"

#include <fmt/format.h>

#include "solver/fdtd/backends/cuda/cuda_segments.cuh"
#include "solver/fdtd/backends/cuda/cuda_stepper.cuh"

namespace yeecho::fdtd {
namespace {

using gpu::Device;

/// Any kernel shows whether this build has code for a card.
const void* any_kernel() {
  const UpdateKind kind(ProblemSize{.equations = Equations::o_mode});
  return reinterpret_cast<const void*>(cuda::kernels_for<double>(kind).prepare);
}

template <class Real>
class CudaBackend : public Backend {
 public:
  explicit CudaBackend(const CudaOptions& options)
      : options_(options), device_(options.device, any_kernel()) {}

  [[nodiscard]] std::string name() const override { return "cuda"; }
  [[nodiscard]] std::string device() const override { return device_.name(); }
  [[nodiscard]] Precision precision() const override { return options_.precision; }
  [[nodiscard]] bool is_accelerator() const override { return true; }

  [[nodiscard]] std::size_t batch_size(const ProblemSize& size) const override {
    return cuda::batch_size_on<Real>(device_, size, options_.shape);
  }

  [[nodiscard]] std::size_t room_for(std::span<const Problem* const> problems) const override {
    constexpr std::size_t signal_bytes = longest_step_block * sizeof(double) * 3 * 2;
    const std::size_t room =
        options_.memory_limit ? *options_.memory_limit : device_.free_bytes() / 10 * 9;
    std::size_t used = 0;
    std::size_t count = 0;
    for (const Problem* problem : problems) {
      const std::size_t node_bytes =
          cuda::DeviceGrid<Real>::node_bytes(cuda::kernels_for<Real>(UpdateKind(problem->size())));
      used += problem->nodes() * node_bytes + signal_bytes;
      if (used > room && count > 0) break;
      if (used > room) {
        const std::size_t nodes = room > signal_bytes ? (room - signal_bytes) / node_bytes : 0;
        throw InputError("grid.cells",
                         fmt::format("{} cells need {} MB on {}, which has {} MB free; at most {} "
                                     "would fit, or use --backend cpu",
                                     problem->cells, used / 1000000, device(), room / 1000000,
                                     nodes * problem->cells / problem->nodes()));
      }
      ++count;
    }
    return count;
  }

  [[nodiscard]] std::unique_ptr<Stepper> load(
      std::span<const Problem* const> problems) const override {
    device_.select();
    return std::make_unique<cuda::CudaStepper<Real>>(problems, device_, options_.shape, queue_);
  }

  [[nodiscard]] std::unique_ptr<SegmentStepper> load_segments(
      std::size_t /*count*/) const override {
    device_.select();
    return std::make_unique<cuda::CudaSegments<Real>>(device_, options_.shape);
  }

 private:
  CudaOptions options_;
  Device device_;
  mutable BlockQueue<cuda::SharedBlock<Real>> queue_;
};

}  // namespace

std::unique_ptr<Backend> make_cuda_backend(const CudaOptions& options) {
  if (options.precision == Precision::single_precision)
    return std::make_unique<CudaBackend<float>>(options);
  return std::make_unique<CudaBackend<double>>(options);
}

std::vector<std::string> describe_gpus() {
  int count = 0;
  try {
    count = gpu::count_devices();
  } catch (const gpu::DeviceError& error) {
    return {fmt::format("GPU: none: {}", error.what())};
  }
  std::vector<std::string> lines;
  for (int index = 0; index < count; ++index) {
    try {
      lines.push_back(
          fmt::format("GPU {}: {}: usable", index, Device(index, any_kernel()).description()));
    } catch (const gpu::DeviceError& error) {
      lines.push_back(fmt::format("GPU {}: cannot be used: {}", index, error.what()));
    }
  }
  return lines;
}

}  // namespace yeecho::fdtd
