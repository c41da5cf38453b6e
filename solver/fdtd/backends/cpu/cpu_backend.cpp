#include "solver/fdtd/backends/cpu/cpu_backend.hpp"

#include <algorithm>
#include <atomic>

#include "solver/core/flush_subnormals.hpp"
#include "solver/fdtd/backends/cpu/cpu_grid.hpp"
#include "solver/fdtd/backends/cpu/strip_layout.hpp"
#include "solver/fdtd/backends/host_segments.hpp"

namespace yeecho::fdtd {
namespace {

cpu::Kernel kernel_for(const Problem& problem, const CpuOptions& options) {
  const UpdateKind kind(problem.size());
#ifdef __x86_64__
  if (options.path == VectorPath::avx512) return cpu::avx512_kernel(kind, options.precision);
  if (options.path == VectorPath::avx2) return cpu::avx2_kernel(kind, options.precision);
#endif
  return cpu::portable_kernel(kind, options.precision);
}

/// The threads that the largest problem can keep busy.
int threads_within(std::span<const Problem* const> problems, const CpuOptions& options) {
  int threads = 1;
  for (const Problem* problem : problems) {
    const int lanes = kernel_for(*problem, options).lanes;
    threads = std::max(threads, cpu::useful_threads(*problem, lanes, options.threads));
  }
  return threads;
}

/// With enough problems, each thread takes whole problems. Otherwise all threads share each
/// problem.
class CpuStepper : public Stepper {
 public:
  CpuStepper(std::span<const Problem* const> problems, const CpuOptions& options)
      : shared_(std::ssize(problems) < threads_within(problems, options)),
        team_(shared_ ? threads_within(problems, options)
                      : static_cast<int>(
                            std::min<std::ptrdiff_t>(std::ssize(problems), options.threads))) {
    for (const Problem* problem : problems) {
      grids_.push_back(cpu::make_grid(*problem, options, kernel_for(*problem, options),
                                      shared_ ? &team_ : nullptr));
    }
  }

  void advance(std::int64_t steps_done, std::span<const PortSignals> ports) override {
    if (shared_ && !team_.is_worth_using()) {
      const FlushSubnormals flush;
      for (const PortSignals& port : ports)
        grids_[port.problem]->advance(steps_done, port, cpu::CpuGrid::alone);
      return;
    }
    std::atomic<std::size_t> taken = 0;
    team_.run([&](int thread) {
      const FlushSubnormals flush;
      if (shared_) {
        for (const PortSignals& port : ports)
          grids_[port.problem]->advance(steps_done, port, thread);
        return;
      }
      for (std::size_t k = taken++; k < ports.size(); k = taken++) {
        grids_[ports[k].problem]->advance(steps_done, ports[k], cpu::CpuGrid::alone);
      }
    });
  }

  State state(std::size_t problem) override { return grids_.at(problem)->state(); }
  void set_state(std::size_t problem, const State& state) override {
    grids_.at(problem)->set_state(state);
  }
  void set_wp_dt_squared(std::size_t problem, std::span<const double> wp_dt_squared) override {
    grids_.at(problem)->set_wp_dt_squared(wp_dt_squared);
  }
  void set_filter_interval(std::size_t problem, std::int64_t interval) override {
    grids_.at(problem)->set_filter_interval(interval);
  }

 private:
  bool shared_;
  cpu::ThreadTeam team_;
  std::vector<std::unique_ptr<cpu::CpuGrid>> grids_;
};

class CpuBackend : public Backend {
 public:
  explicit CpuBackend(const CpuOptions& options) : options_(options) {}

  [[nodiscard]] std::string name() const override { return "cpu"; }
  [[nodiscard]] std::string device() const override { return name_of(options_.path); }
  [[nodiscard]] Precision precision() const override { return options_.precision; }
  [[nodiscard]] std::size_t batch_size(const ProblemSize& /*size*/) const override {
    return static_cast<std::size_t>(options_.threads);
  }
  [[nodiscard]] std::unique_ptr<Stepper> load(
      std::span<const Problem* const> problems) const override {
    return std::make_unique<CpuStepper>(problems, options_);
  }

  /// Whole segments side by side scale best, so threads share one only if there are too few.
  [[nodiscard]] std::unique_ptr<SegmentStepper> load_segments(std::size_t count) const override {
    const std::size_t workers = std::clamp<std::size_t>(count, 1, options_.threads);
    CpuOptions each = options_;
    each.threads /= static_cast<int>(workers);
    return make_host_segments(
        [each](auto problems) { return std::make_unique<CpuStepper>(problems, each); }, workers);
  }

 private:
  CpuOptions options_;
};

}  // namespace

std::unique_ptr<Backend> make_cpu_backend(const CpuOptions& options) {
  return std::make_unique<CpuBackend>(options);
}

}  // namespace yeecho::fdtd
