
#include "solver/frequency/backend.hpp"
#include "solver/frequency/cuda/kernel.cuh"
#include "solver/gpu/device.cuh"
#include "solver/gpu/launch.cuh"

namespace yeecho::frequency {
namespace {

/// Small blocks spread a small batch over many multiprocessors.
constexpr unsigned block_threads = 64;

class CudaBackend : public Backend {
 public:
  CudaBackend(int threads, int device)
      : Backend(threads),
        device_(device, reinterpret_cast<const void*>(kernel_for(Model::o_mode))) {}

  [[nodiscard]] std::string name() const override { return "cuda"; }
  [[nodiscard]] std::string device() const override { return device_.name(); }

  /// The registers of a multiprocessor hold about four blocks, and several host threads share it.
  [[nodiscard]] std::size_t waves_at_once() const override {
    return static_cast<std::size_t>(device_.multiprocessors()) * 2 * block_threads;
  }

  void integrate(std::span<Batch> batches, const std::stop_token& stop) const override {
    device_.select();
    for (const Model model : {Model::o_mode, Model::x_mode, Model::both_modes, Model::tilted}) {
      std::vector<Batch*> alike;
      for (Batch& batch : batches) {
        if (batch.slab->model == model) alike.push_back(&batch);
      }
      if (!alike.empty() && !stop.stop_requested()) launch_together(kernel_for(model), alike);
    }
  }

 private:
  void launch_together(Kernel kernel, const std::vector<Batch*>& batches) const {
    std::vector<std::span<const MeshPoint>> points;
    std::vector<std::span<const double>> densities;
    std::vector<std::span<const PlaneWave>> waves;
    std::vector<ThreadWork> work;
    std::size_t wave_count = 0;
    for (const Batch* batch : batches)
      wave_count += batch->fine.waves.size() + batch->coarse.waves.size();
    work.reserve(wave_count);
    std::size_t point_count = 0;
    std::size_t density_count = 0;
    for (Batch* batch : batches) {
      const Slab& slab = *batch->slab;
      for (const Stride stride : {Stride::fine, Stride::coarse}) {
        const WaveList& list = batch->list(stride);
        waves.emplace_back(list.waves);
        for (const std::size_t frame : list.frames) {
          work.push_back({point_count, density_count + frame * slab.points.size(),
                          static_cast<int>(slab.points.size()) - 1, stride, slab.fineness});
        }
      }
      point_count += points.emplace_back(slab.points).size();
      density_count += densities.emplace_back(batch->densities).size();
    }

    const gpu::Stream stream(device_);
    gpu::DeviceArray<MeshPoint> device_points(stream, point_count);
    gpu::DeviceArray<double> device_densities(stream, density_count);
    gpu::DeviceArray<PlaneWave> device_waves(stream, wave_count);
    const gpu::DeviceArray<ThreadWork> device_work(stream, work);
    gpu::DeviceArray<Outcome> device_outcomes(stream, work.size());
    device_points.upload_rows(points);
    device_densities.upload_rows(densities);
    device_waves.upload_rows(waves);
    device_outcomes.fill_with_nan();
    gpu::launch(kernel, gpu::LaunchShape::covering(work.size(), 1, block_threads), stream,
                KernelArguments{device_points.view(), device_densities.view(), device_waves.view(),
                                device_work.view(), device_outcomes.span()});
    gpu::Event solved(gpu::Waiting::sleep);
    solved.record(stream);
    solved.wait();
    std::vector<std::span<Outcome>> outcomes;
    for (Batch* batch : batches) {
      for (WaveList* list : {&batch->fine, &batch->coarse}) {
        list->outcomes.resize(list->waves.size());
        outcomes.emplace_back(list->outcomes);
      }
    }
    device_outcomes.download_rows(outcomes);
  }

  gpu::Device device_;
};

}  // namespace

std::unique_ptr<Backend> make_cuda_backend(int threads, int device) {
  return std::make_unique<CudaBackend>(threads, device);
}

}  // namespace yeecho::frequency
