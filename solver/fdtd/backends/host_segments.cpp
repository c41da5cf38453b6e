#include "solver/fdtd/backends/host_segments.hpp"

#include <algorithm>
#include <array>
#include <limits>

namespace yeecho::fdtd {
namespace {

class HostGrid : public SegmentGrid {
 public:
  HostGrid(const LoadProblem& load, const Problem& problem, const Clock& clock,
           std::span<const Tone> tones)
      : stepper_(load(std::array{&problem})),
        nodes_(problem.nodes()),
        clock_(clock),
        tones_(tones.begin(), tones.end()) {}

  State state() override { return stepper_->state(0); }
  void set_state(const State& state) override { stepper_->set_state(0, state); }

  void advance(const BlockFormat& format, SegmentBlock& block) {
    if (block.new_frames != nullptr) frames_ = *block.new_frames;
    stepper_->set_filter_interval(0, block.filter_interval);
    std::vector<double> launched(format.steps + 1);  // Before the block, and after each step.
    launch_tones(tones_, clock_, block.window, block.first_step, launched);
    std::vector<double> field = step(format, launched, block);
    block.size = 0;
    for (int n = 0; n < format.steps; ++n) {
      block.size += std::abs(field[n]);
      field[n] -= launched[n + 1];
    }
    block.mixed = mix(format, tones_, clock_, block.first_step, field);
  }

 private:
  /// Returns the total field at the port, as [polarization][step].
  std::vector<double> step(const BlockFormat& format, std::span<const double> launched,
                           SegmentBlock& block) {
    std::vector<double> mean(format.steps);
    for (int n = 0; n < format.steps; ++n) mean[n] = (launched[n] + launched[n + 1]) / 2;
    // A value that the backend never writes must not pass for a field.
    std::vector<double> field(mean.size() * format.polarizations(),
                              std::numeric_limits<double>::quiet_NaN());
    const int piece = std::min<int>(format.steps_at_one_density(), longest_step_block);
    auto stop = block.stops.begin();
    for (int done = 0; done < format.steps;) {
      const std::int64_t interval = format.density_update_interval;
      if (interval != 0 && done % format.steps_at_one_density() == 0)
        set_density((block.first_step + done) / interval * interval);
      int end = (done / piece + 1) * piece;
      if (stop != block.stops.end()) end = std::min(end, *stop);
      const auto part = [&](std::vector<double>& rows, std::size_t row) {
        return std::span(rows).subspan(row * mean.size() + done, end - done);
      };
      const PortSignals port{0, part(mean, 0), part(field, 0),
                             format.polarizations() == 2 ? part(field, 1) : std::span<double>()};
      stepper_->advance(block.first_step + done, {&port, 1});
      done = end;
      if (stop != block.stops.end() && *stop == done) block.take_state(*stop++, state());
    }
    return field;
  }

  void set_density(std::int64_t step) {
    const scheme::FrameBlend blend = frames_.steps.blend(step);
    const float* const first = &frames_.values.at(blend.first * nodes_);
    std::vector<double> w(nodes_);
    for (std::size_t node = 0; node < nodes_; ++node) w[node] = blend.at(first, nodes_, node);
    stepper_->set_wp_dt_squared(0, w);
  }

  std::unique_ptr<Stepper> stepper_;
  std::size_t nodes_;
  Clock clock_;
  std::vector<Tone> tones_;
  DensityFrames frames_;
};

class HostSegments : public SegmentStepper {
 public:
  HostSegments(LoadProblem load, std::size_t workers) : load_(std::move(load)), workers_(workers) {}

  [[nodiscard]] std::size_t workers() const override { return workers_; }
  [[nodiscard]] std::vector<double> loads(std::span<const ProblemSize> sizes) const override {
    std::vector<double> whole(sizes.size(), 1);
    return whole;
  }

  std::unique_ptr<SegmentGrid> load(const Problem& problem, const Clock& clock,
                                    std::span<const Tone> tones) override {
    return std::make_unique<HostGrid>(load_, problem, clock, tones);
  }

  void advance(const BlockFormat& format, std::span<SegmentBlock* const> blocks,
               const std::function<void()>& meanwhile) override {
    meanwhile();
    for (SegmentBlock* block : blocks)
      dynamic_cast<HostGrid&>(*block->grid).advance(format, *block);
  }

 private:
  LoadProblem load_;
  std::size_t workers_;
};

}  // namespace

std::vector<Complex> mix(const BlockFormat& format, std::span<const Tone> tones, const Clock& clock,
                         std::int64_t first_step, std::span<const double> outgoing) {
  constexpr int points = scheme::bin_points;
  const int length = format.bin_steps;
  std::vector<std::array<double, points>> weights(length);
  for (int n = 0; n < length; ++n) {
    for (int point = 0; point < points; ++point)
      weights[n][point] = scheme::bin_weight(point, n, length);
  }
  const std::size_t signals = format.signals();
  std::vector<Complex> mixed(signals * points * format.bins());
  std::vector<Complex> phasors(format.steps);
  const std::int64_t first = first_step + 1;
  std::size_t signal = 0;
  for (const Tone& tone : tones) {
    for_each_phasor(tone, clock, first, first + format.steps,
                    [&](std::int64_t step, Complex wave) { phasors[step - first] = wave; });
    for (std::size_t row = 0; row < outgoing.size(); row += phasors.size(), ++signal) {
      for (std::size_t bin = 0; bin < std::size_t(format.bins()); ++bin) {
        std::array<Complex, points> sums{};
        for (std::size_t n = 0, step = bin * length; n < weights.size(); ++n, ++step) {
          const Complex value = outgoing[row + step] * phasors[step];
          for (int point = 0; point < points; ++point) sums[point] += weights[n][point] * value;
        }
        for (int point = 0; point < points; ++point)
          mixed[(bin * points + point) * signals + signal] = sums[point];
      }
    }
  }
  return mixed;
}

std::unique_ptr<SegmentStepper> make_host_segments(LoadProblem load, std::size_t workers) {
  return std::make_unique<HostSegments>(std::move(load), workers);
}

}  // namespace yeecho::fdtd
