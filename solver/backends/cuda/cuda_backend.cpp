#include "solver/backends/cuda/cuda_backend.hpp"

#include <fmt/core.h>

#include <map>
#include <queue>

#include "solver/backends/cuda/tile_runner.cuh"

namespace yeecho {
namespace {

using cuda::Device;

template <class Real>
class CudaStepper : public Stepper {
 public:
  CudaStepper(std::span<const Problem* const> problems, const Device& device,
              const CudaOptions& options)
      : device_(device) {
    grids_.reserve(problems.size());
    std::map<CellKind, std::vector<cuda::DeviceGrid<Real>*>> members;
    for (const Problem* problem : problems) {
      const CellKind kind(*problem);
      const auto& runner =
          runners_.try_emplace(kind, kind, device, stream_, options.shape).first->second;
      members[kind].push_back(&grids_.emplace_back(*problem, runner.kernels(), stream_));
    }
    for (const auto& [kind, grids] : members) runners_.at(kind).arrange(grids);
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
        if (CellKind(grids_.at(port.problem).problem()) != kind) continue;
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
  void set_plasma(std::size_t problem, std::span<const double> plasma) override {
    grid(problem).set_plasma(plasma);
  }

 private:
  cuda::DeviceGrid<Real>& grid(std::size_t problem) {
    device_.select();
    return grids_.at(problem);
  }

  const Device& device_;
  cuda::Stream stream_;
  std::map<CellKind, cuda::TileRunner<Real>> runners_;
  std::vector<cuda::DeviceGrid<Real>> grids_;
  std::queue<std::vector<cuda::TileRunner<Real>*>> under_way_;
};

template <class Real>
class CudaBackend : public Backend {
 public:
  explicit CudaBackend(const CudaOptions& options) : options_(options), device_(options.device) {}

  [[nodiscard]] std::string name() const override { return "cuda"; }
  [[nodiscard]] std::string device() const override { return device_.name(); }
  [[nodiscard]] Precision precision() const override { return options_.precision; }
  [[nodiscard]] bool is_accelerator() const override { return true; }

  [[nodiscard]] std::size_t batch_size(const Problem& problem) const override {
    const auto kernels = cuda::kernels_for<Real>(CellKind(problem));
    return cuda::best_batch_size(
        {static_cast<int>(problem.cells), static_cast<int>(problem.nodes())},
        device_.costs(kernels));
  }

  [[nodiscard]] std::size_t room_for(std::span<const Problem* const> problems) const override {
    constexpr std::size_t signal_bytes = longest_stretch * sizeof(double) * 3 * 2;
    const std::size_t room =
        options_.memory_limit ? *options_.memory_limit : device_.free_bytes() / 10 * 9;
    std::size_t used = 0;
    std::size_t count = 0;
    for (const Problem* problem : problems) {
      const std::size_t node_bytes =
          cuda::DeviceGrid<Real>::node_bytes(cuda::kernels_for<Real>(CellKind(*problem)));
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
    count = cuda::count_devices();
  } catch (const cuda::DeviceError& error) {
    return {fmt::format("GPU: none: {}", error.what())};
  }
  std::vector<std::string> lines;
  for (int index = 0; index < count; ++index) {
    try {
      lines.push_back(fmt::format("GPU {}: {}: usable", index, Device(index).description()));
    } catch (const cuda::DeviceError& error) {
      lines.push_back(fmt::format("GPU {}: cannot be used: {}", index, error.what()));
    }
  }
  return lines;
}

}  // namespace yeecho
