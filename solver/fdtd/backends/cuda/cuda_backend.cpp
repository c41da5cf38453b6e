#include "solver/fdtd/backends/cuda/cuda_backend.hpp"

#include <fmt/format.h>

#include <map>
#include <queue>

#include "solver/fdtd/backends/cuda/cuda_segments.cuh"
#include "solver/fdtd/backends/cuda/step_block_buffers.cuh"

namespace yeecho::fdtd {
namespace {

using gpu::Device;

/// Any kernel shows whether this build has code for a card.
const void* any_kernel() {
  const UpdateKind kind(ProblemSize{.equations = Equations::o_mode});
  return reinterpret_cast<const void*>(cuda::kernels_for<double>(kind).compute_coefficients);
}

/// A TileRunner whose signals come from the host and go back to it, with two blocks under way.
template <class Real>
class PortRunner : public cuda::TileRunner<Real> {
 public:
  PortRunner(UpdateKind kind, const Device& device, const gpu::Stream& stream,
             std::optional<cuda::TileShape> shape)
      : cuda::TileRunner<Real>(kind, device, stream, shape),
        copies_(device),
        step_blocks_{{stream, copies_}, {stream, copies_}} {}

  /// `ports[k]` belongs to the k-th of the arranged grids.
  void start(std::int64_t steps_done, const std::vector<PortSignals>& ports) {
    auto& buffers = step_blocks_[started_++ % 2];
    auto arguments = buffers.upload(this->views(), ports, this->kernels().polarizations);
    this->begin_block();
    this->enqueue(steps_done, arguments.step_block, arguments);
    this->end_block(arguments);
    buffers.mark_launched();
  }

  void finish() {
    if (!step_blocks_[finished_++ % 2].download()) this->fail_timed_out();
  }

 private:
  gpu::Stream copies_;
  cuda::StepBlockBuffers<Real> step_blocks_[2];
  unsigned started_ = 0;
  unsigned finished_ = 0;
};

template <class Real>
class CudaStepper : public Stepper {
 public:
  CudaStepper(std::span<const Problem* const> problems, const Device& device,
              const CudaOptions& options)
      : device_(device) {
    grids_.reserve(problems.size());
    std::map<UpdateKind, std::vector<cuda::DeviceGrid<Real>*>> grids_by_kind;
    for (const Problem* problem : problems) {
      const UpdateKind kind(problem->size());
      const auto& runner =
          runners_.try_emplace(kind, kind, device, stream_, options.shape).first->second;
      grids_by_kind[kind].push_back(&grids_.emplace_back(*problem, runner.kernels(), stream_));
    }
    for (const auto& [kind, grids] : grids_by_kind) runners_.at(kind).arrange(grids);
    for (auto& grid : grids_) grid.prepare();
  }

  void advance(std::int64_t steps_done, std::span<const PortSignals> ports) override {
    start(steps_done, ports);
    finish();
  }

  void start(std::int64_t steps_done, std::span<const PortSignals> ports) override {
    device_.select();
    auto& started = under_way_.emplace();
    for (auto& [kind, runner] : runners_) {
      std::vector<cuda::DeviceGrid<Real>*> grids;
      std::vector<PortSignals> their_ports;
      for (const PortSignals& port : ports) {
        if (UpdateKind(grids_.at(port.problem).problem().size()) != kind) continue;
        grids.push_back(&grids_[port.problem]);
        their_ports.push_back(port);
      }
      if (grids.empty()) continue;
      runner.arrange(grids);
      runner.start(steps_done, their_ports);
      started.push_back(&runner);
    }
  }

  void finish() override {
    for (auto* runner : under_way_.front()) runner->finish();
    under_way_.pop();
  }

  State state(std::size_t problem) override { return grid(problem).state(); }
  void set_state(std::size_t problem, const State& state) override {
    grid(problem).set_state(state);
  }
  void set_wp_dt_squared(std::size_t problem, std::span<const double> wp_dt_squared) override {
    grid(problem).set_wp_dt_squared(wp_dt_squared);
  }
  void set_filter_interval(std::size_t problem, std::int64_t interval) override {
    grids_.at(problem).set_filter_interval(interval);
  }

 private:
  cuda::DeviceGrid<Real>& grid(std::size_t problem) {
    device_.select();
    return grids_.at(problem);
  }

  const Device& device_;
  gpu::Stream stream_{device_};
  std::map<UpdateKind, PortRunner<Real>> runners_;
  std::vector<cuda::DeviceGrid<Real>> grids_;
  std::queue<std::vector<PortRunner<Real>*>> under_way_;
};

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
    return cuda::batch_size_on<Real>(device_, size);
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
    return std::make_unique<CudaStepper<Real>>(problems, device_, options_);
  }

  [[nodiscard]] std::unique_ptr<SegmentStepper> load_segments(
      std::size_t /*count*/) const override {
    device_.select();
    return std::make_unique<cuda::CudaSegments<Real>>(device_, options_.shape);
  }

 private:
  CudaOptions options_;
  Device device_;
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
