#include <algorithm>
#include <numeric>

#include "solver/frequency/backend.hpp"
#include "solver/frequency/kernel/vector_kernel.hpp"

namespace yeecho::frequency {
namespace {

VectorKernel kernel_for([[maybe_unused]] VectorPath path) {
#ifdef __x86_64__
  if (path == VectorPath::avx512) return avx512_kernel();
  if (path == VectorPath::avx2) return avx2_kernel();
#endif
  return portable_kernel();
}

/// `place(k)` is where the outcome of wave k goes.
template <class Place>
void run_list(const VectorKernel& kernel, const Batch& batch, const WaveList& list, Stride stride,
              bool traced, const std::stop_token& stop, const Place& place) {
  const Slab& slab = *batch.slab;
  LaneWork work{slab.model,
                stride,
                slab.fineness,
                slab.points.data(),
                static_cast<int>(slab.points.size()) - 1,
                {},
                {},
                {},
                traced};
  // Lanes wait for each other, and waves of one frequency need short steps in the same places.
  std::vector<std::size_t> order(list.waves.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t k) { return std::pair(list.waves[k].omega.re, k); });
  for (std::size_t first = 0; first < list.waves.size() && !stop.stop_requested();
       first += kernel.lanes) {
    for (int lane = 0; lane < kernel.lanes; ++lane) {
      const std::size_t k = order[std::min(first + lane, order.size() - 1)];
      work.waves[lane] = &list.waves[k];
      work.densities[lane] = &batch.densities[list.frames[k] * slab.points.size()];
      work.outcomes[lane] = place(k);
    }
    kernel.run(work);
  }
}

class CpuBackend : public Backend {
 public:
  CpuBackend(int threads, VectorPath path) : Backend(threads), path_(path) {}

  [[nodiscard]] std::string name() const override { return "cpu"; }
  [[nodiscard]] std::string device() const override { return name_of(path_); }
  /// Enough to fill the lanes when a few waves are refined, and few enough to share among threads.
  [[nodiscard]] std::size_t waves_at_once() const override { return std::size_t{8} * most_lanes; }

  void integrate(std::span<Batch> batches, const std::stop_token& stop) const override {
    for (Batch& batch : batches) {
      for (const Stride stride : {Stride::fine, Stride::coarse}) {
        WaveList& list = batch.list(stride);
        list.outcomes.resize(list.waves.size());
        run_list(kernel_for(path_), batch, list, stride, false, stop,
                 [&](std::size_t k) { return &list.outcomes[k]; });
      }
    }
  }

 private:
  VectorPath path_;
};

}  // namespace

std::unique_ptr<Backend> make_cpu_backend(int threads, VectorPath path) {
  return std::make_unique<CpuBackend>(threads, path);
}

std::vector<std::vector<Outcome>> trace(const Batch& batch, const std::stop_token& stop) {
  std::vector<std::vector<Outcome>> traces(batch.fine.waves.size());
  for (auto& one : traces) one.resize(batch.slab->points.size() / points_per_interval);
  run_list(kernel_for(widest_vector_path()), batch, batch.fine, Stride::fine, true, stop,
           [&](std::size_t k) { return traces[k].data(); });
  return traces;
}

}  // namespace yeecho::frequency
