#include "solver/fdtd2d/backends/backend.hpp"
#include "solver/fdtd2d/backends/cuda/kernels.cuh"
#include "solver/gpu/launch.cuh"

namespace yeecho::fdtd2d {
namespace {

/// The cells that keep one multiprocessor busy, with each warp on a strip of a few hundred rows.
constexpr double cells_per_multiprocessor = 5e5;
/// In a shorter chunk, a warp would spend most of its time on the rim.
constexpr int fewest_chunk_rows = 24;

template <class Real>
PassKernel<Real> kernel_for(Mode mode) {
  return mode == Mode::o ? o_mode_kernel<Real>() : x_mode_kernel<Real>();
}

template <class Real>
class CudaFields : public Fields {
 public:
  CudaFields(const Frame& of, const Coefficients<Real>& given, const gpu::Stream& stream)
      : Fields(of),
        layout(given.layout),
        weights(given.weights),
        coefficients(stream, std::span<const Real>(given.values)),
        fields(stream, 2 * kernel_for<Real>(of.grid->mode).planes * layout.plane()) {
    stream.wait();
  }

  [[nodiscard]] std::vector<std::vector<double>> electric() const override {
    const bool is_o = frame.grid->mode == Mode::o;
    std::vector<Real> values(fields.size());
    fields.download(values);
    if (is_o) {
      std::vector<Real> factors(coefficients.size());
      coefficients.download(factors);
      for (std::ptrdiff_t at = 0; at < layout.plane(); ++at)
        values[at] *= factors[o_gain * layout.plane() + at];
    }
    std::vector<std::vector<double>> planes(is_o ? 1 : 2);
    for (int plane = 0; plane < std::ssize(planes); ++plane) {
      for (int i = 0; i < layout.rows; ++i) {
        const Real* row = &values[layout.at(i, plane)];
        planes[plane].insert(planes[plane].end(), row, row + layout.columns);
      }
    }
    return planes;
  }

  Layout layout;
  Weights<Real> weights;
  gpu::DeviceArray<Real> coefficients;
  gpu::DeviceArray<Real>
      fields;  ///< A round has an even number of passes, so it ends in the first copy.
};

template <class Real>
class CudaStepper : public Stepper {
 public:
  /// The device is the current one.
  CudaStepper(const gpu::Device& device, int steppers)
      : device_(device), steppers_(steppers), stream_(device) {}

  std::unique_ptr<Fields> load(const Frame& frame, const Medium& medium) override {
    return std::make_unique<CudaFields<Real>>(frame, Coefficients<Real>(frame, medium), stream_);
  }

 private:
  /// Frames are cut into chunks of rows only if whole strips would leave the device idle.
  [[nodiscard]] int chunks_for(const PassKernel<Real>& kernel, int rows, int strips) const {
    const int room = device_.multiprocessors() *
                     device_.occupancy(reinterpret_cast<const void*>(kernel.entry), warp_lanes);
    return std::clamp(room / ((steppers_ + 1) / 2) / strips, 1,
                      std::max(rows / fewest_chunk_rows, 1));
  }

  /// For frames on one grid. Returns the sums of `PassArguments::heard`.
  std::vector<Real> step_alike(std::span<Fields* const> batch, int rounds) {
    const Frame& first = batch.front()->frame;
    const Layout layout = first.grid->layout();
    const int steps = rounds * first.round_steps;
    std::vector<FrameOnDevice<Real>> frames;
    std::vector<Beat<Real>> beats(batch.size() * steps);
    for (Fields* one : batch) {
      auto& own = dynamic_cast<CudaFields<Real>&>(*one);
      one->frame.beats<Real>(one->rounds, std::span(beats).subspan(frames.size() * steps, steps));
      frames.push_back({own.weights, own.coefficients.view(), own.fields.span()});
    }
    const gpu::DeviceArray<FrameOnDevice<Real>> device_frames(stream_, frames);
    const gpu::DeviceArray<Beat<Real>> device_beats(stream_, beats);
    gpu::DeviceArray<Real> heard(stream_, 2 * batch.size() * rounds * layout.columns);
    heard.fill_with_nan();
    // This comes after the uploads, which would otherwise wait until a busy device has done it.
    for (Fields* one : batch) {
      if (one->rounds == 0) dynamic_cast<CudaFields<Real>&>(*one).fields.fill_with_zeros();
    }

    const PassKernel<Real> kernel = kernel_for<Real>(first.grid->mode);
    const int strips = kernel.strips.count(layout.columns);
    const int chunks = chunks_for(kernel, layout.rows, strips * static_cast<int>(batch.size()));
    const auto shape = gpu::LaunchShape::covering(
        static_cast<std::size_t>(strips) * chunks * warp_lanes, batch.size(), warp_lanes);
    for (int pass = 0; pass * kernel.steps < steps; ++pass) {
      gpu::launch(kernel.entry, shape, stream_,
                  PassArguments<Real>{layout, device_frames.view(), device_beats.view(),
                                      heard.span(), steps, first.round_steps, pass * kernel.steps,
                                      pass % 2, (layout.rows + chunks - 1) / chunks});
    }
    stepped_.record(stream_);
    stepped_.wait();
    std::vector<Real> sums(heard.size());
    heard.download(sums);
    return sums;
  }

  std::vector<std::vector<Complex>> step(std::span<Fields* const> batch, int rounds) override {
    std::map<const Grid*, std::vector<Fields*>> by_grid;
    for (Fields* one : batch) by_grid[one->frame.grid].push_back(one);
    std::map<const Fields*, std::vector<Complex>> found;
    for (const auto& [grid, alike] : by_grid) {
      const std::vector<Real> sums = step_alike(alike, rounds);
      const std::size_t columns = grid->columns;
      const Real* real = sums.data();
      for (const Fields* one : alike) {
        std::vector<Complex>& own = found[one] = std::vector<Complex>(rounds * columns);
        for (std::size_t first = 0; first < own.size(); first += columns, real += 2 * columns) {
          for (std::size_t j = 0; j < columns; ++j) own[first + j] = {real[j], real[columns + j]};
        }
      }
    }
    std::vector<std::vector<Complex>> heard;
    heard.reserve(batch.size());
    for (const Fields* one : batch) heard.push_back(std::move(found.at(one)));
    return heard;
  }

  const gpu::Device& device_;
  int steppers_;
  gpu::Stream stream_;
  gpu::Event stepped_{gpu::Waiting::sleep};
};

class CudaBackend : public Backend {
 public:
  explicit CudaBackend(int device)
      : device_(device, reinterpret_cast<const void*>(o_mode_kernel<float>().entry)),
        memory_(static_cast<double>(device_.free_bytes())) {}

  [[nodiscard]] std::string name() const override { return "cuda"; }
  [[nodiscard]] std::string device() const override { return device_.name(); }
  [[nodiscard]] bool is_accelerator() const override { return true; }
  [[nodiscard]] double memory() const override { return memory_; }

  /// The cases of a sweep may run side by side, so one of them takes only a part of the memory.
  [[nodiscard]] double cells_at_once(int steppers) const override {
    return std::min(cells_per_multiprocessor * device_.multiprocessors(),
                    memory_ / 8 / device_bytes_per_cell) /
           steppers;
  }

  [[nodiscard]] std::unique_ptr<Stepper> stepper(Precision precision,
                                                 Sharing sharing) const override {
    device_.select();
    if (precision == Precision::single_precision)
      return std::make_unique<CudaStepper<float>>(device_, sharing.steppers);
    return std::make_unique<CudaStepper<double>>(device_, sharing.steppers);
  }

 private:
  gpu::Device device_;
  double memory_;
};

}  // namespace

std::unique_ptr<Backend> make_cuda_backend(int device) {
  return std::make_unique<CudaBackend>(device);
}

}  // namespace yeecho::fdtd2d
