#pragma once
// Time segments on a GPU. Only density frames go to the device, and only the bins' sums come back.

#include <map>

#include "solver/fdtd/backends/cuda/tile_runner.cuh"

namespace yeecho::fdtd::cuda {

template <class Real>
class CudaSegmentGrid : public SegmentGrid {
 public:
  CudaSegmentGrid(const Problem& problem, const Clock& clock, std::span<const Tone> tones,
                  const Kernels<Real>& kernels, const Stream& stream)
      : stream_(stream), grid_(problem, kernels, stream), clock_(clock), tones_(stream, tones) {}

  State state() override { return grid_.state(); }
  void set_state(const State& state) override { grid_.set_state(state); }

  [[nodiscard]] DeviceGrid<Real>& grid() { return grid_; }

  /// Takes what a block brings. The kernels count steps from the start of a block.
  SegmentView begin(const SegmentBlock& block, int steps) {
    if (block.new_frames != nullptr) {
      frame_steps_ = block.new_frames->steps;
      frames_ = {stream_, block.new_frames->values};
    }
    grid_.set_filter_interval(
        interval_within(steps, block.filter_interval, block.first_step + steps));
    return {clock_,       block.first_step, block.window,         tones_.view(),
            frame_steps_, frames_.view(),   grid_.wp_dt_squared()};
  }

 private:
  const Stream& stream_;
  DeviceGrid<Real> grid_;
  Clock clock_;
  DeviceArray<Tone> tones_;
  scheme::FrameSteps frame_steps_;
  DeviceArray<float> frames_;
};

template <class Real>
class CudaSegments : public SegmentStepper {
 public:
  CudaSegments(const Device& device, std::optional<TileShape> shape)
      : device_(device), shape_(shape), timed_out_(stream_, 1) {
    timed_out_.fill_with_zeros();
  }

  [[nodiscard]] std::size_t workers() const override { return 1; }
  [[nodiscard]] std::vector<double> loads(std::span<const ProblemSize> sizes) const override {
    return loads_on<Real>(device_, sizes, shape_);
  }

  std::unique_ptr<SegmentGrid> load(const Problem& problem, const Clock& clock,
                                    std::span<const Tone> tones) override {
    device_.select();
    return std::make_unique<CudaSegmentGrid<Real>>(problem, clock, tones,
                                                   runner_for(problem.size()).kernels(), stream_);
  }

  void advance(const BlockFormat& format, std::span<SegmentBlock* const> blocks,
               const std::function<void()>& meanwhile) override {
    device_.select();
    TileRunner<Real>& runner = runner_for({format.equations, format.collisions});
    upload(format, blocks, runner);
    const AntennaArguments antenna{segments_.view(),       launched_.span(), launched_mean_.span(),
                                   recorded_.view(),       sums_.span(),     format.tones,
                                   format.polarizations(), format.steps,     format.bin_steps};
    launch_source(antenna, stream_);
    step(format, blocks, runner);
    launch_mixer(antenna, stream_);
    // A batch leaves the core to the threads that make its frames and its check.
    Event& stepped = blocks.size() > 1 ? batch_stepped_ : case_stepped_;
    stepped.record(stream_);
    meanwhile();
    stepped.wait();
    download(format, blocks);
    unsigned timed_out = 0;
    timed_out_.download({&timed_out, 1});
    if (timed_out != 0) runner.fail_timed_out();
  }

 private:
  static CudaSegmentGrid<Real>& grid_of(const SegmentBlock* block) {
    return dynamic_cast<CudaSegmentGrid<Real>&>(*block->grid);
  }
  static std::size_t mixed_values(const BlockFormat& format) {
    return format.signals() * scheme::bin_points * format.bins();
  }

  TileRunner<Real>& runner_for(const ProblemSize& size) {
    const UpdateKind kind(size);
    return runners_.try_emplace(kind, kind, device_, stream_, shape_).first->second;
  }

  template <class T>
  DeviceArray<T>& resized(DeviceArray<T>& array, std::size_t size) {
    if (array.size() != size) array = {stream_, size};
    return array;
  }

  void upload(const BlockFormat& format, std::span<SegmentBlock* const> blocks,
              TileRunner<Real>& runner) {
    std::vector<DeviceGrid<Real>*> grids;
    host_segments_.clear();
    for (const SegmentBlock* block : blocks) {
      host_segments_.push_back(grid_of(block).begin(*block, format.steps));
      grids.push_back(&grid_of(block).grid());
    }
    runner.arrange(grids);
    host_views_ = runner.views([&](std::size_t) { return static_cast<std::size_t>(format.steps); });
    resized(views_, blocks.size()).upload(host_views_);
    resized(segments_, blocks.size()).upload(host_segments_);
    const std::size_t steps = blocks.size() * format.steps;
    resized(launched_, steps);
    resized(launched_mean_, steps);
    resized(recorded_, steps * format.polarizations()).fill_with_nan();
    resized(sums_, blocks.size() * (2 * mixed_values(format) + format.bins())).fill_with_nan();
  }

  void step(const BlockFormat& format, std::span<SegmentBlock* const> blocks,
            TileRunner<Real>& runner) {
    std::multimap<int, SegmentBlock*> stops;
    for (SegmentBlock* block : blocks) {
      for (const int stop : block->stops) stops.emplace(stop, block);
    }
    StepArguments<Real> a{};
    a.grids = views_.view();
    a.launched = launched_mean_.view();
    a.recorded = recorded_.span();
    a.timed_out = timed_out_.span();
    a.step_block = format.steps;
    runner.begin_block(a);
    const int piece = format.steps_at_one_density();
    for (auto stop = stops.begin(); a.first_step < format.steps;) {
      if (format.density_update_interval != 0 && a.first_step % piece == 0) {
        launch(runner.kernels().blend_density, runner.covering_nodes(), stream_,
               BlendArguments<Real>{a.grids, segments_.view(), a.first_step,
                                    format.density_update_interval});
      }
      const int end = (a.first_step / piece + 1) * piece;
      runner.enqueue(0, stop == stops.end() ? end : std::min(end, stop->first), a);
      for (; stop != stops.end() && stop->first == a.first_step; ++stop)
        stop->second->take_state(stop->first, grid_of(stop->second).grid().state(a.current));
    }
    runner.end_block(a);
  }

  void download(const BlockFormat& format, std::span<SegmentBlock* const> blocks) {
    host_sums_.resize(sums_.size());
    sums_.download(host_sums_);
    const double* next = host_sums_.data();
    for (SegmentBlock* block : blocks) {
      block->mixed.resize(mixed_values(format));
      for (Complex& value : block->mixed) {
        value = {next[0], next[1]};
        next += 2;
      }
    }
    for (SegmentBlock* block : blocks) {
      block->size = 0;
      for (int bin = 0; bin < format.bins(); ++bin) block->size += *next++;
    }
  }

  const Device& device_;
  std::optional<TileShape> shape_;
  Stream stream_{device_};
  Event case_stepped_{Waiting::spin};
  Event batch_stepped_{Waiting::sleep};
  std::map<UpdateKind, TileRunner<Real>> runners_;
  std::vector<GridView<Real>> host_views_;
  std::vector<SegmentView> host_segments_;
  std::vector<double> host_sums_;
  DeviceArray<GridView<Real>> views_;
  DeviceArray<SegmentView> segments_;
  DeviceArray<double> launched_;
  DeviceArray<double> launched_mean_;
  DeviceArray<double> recorded_;
  DeviceArray<double> sums_;
  DeviceArray<unsigned> timed_out_;
};

}  // namespace yeecho::fdtd::cuda
